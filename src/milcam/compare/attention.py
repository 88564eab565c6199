"""Table 1's attention maps, all from the run's own classifier."""

from collections.abc import Callable, Iterable, Iterator
from typing import Any

import numpy as np
import torch
from scipy.special import logit
from sklearn.linear_model import LogisticRegression
from torch import Tensor, nn
from torchcam import methods as torchcam

from milcam.io.images import Pixels, Scores
from milcam.io.packs import Tiles, as_bags
from milcam.nets.device import Device
from milcam.nets.inference import on_device, score_images
from milcam.nets.network import Network, enlarged
from milcam.nets.windows import Scorer
from milcam.settings.compare import Attention

ROOT = 1
MOST_BAGS_FOR_HEAD = 400


class Classifier(nn.Module):
    """The encoder and its average-pooled head, as the libraries expect a classifier."""

    def __init__(self, network: Network, level: int) -> None:
        super().__init__()
        self.network = network
        self.tapped = network.encoder.level_module(level)

    def forward(self, images: Tensor) -> Tensor:
        logits = self.network.bag_logits(self.network.encoder(images))
        # Softmax ignores what both classes share, so only their difference says anything about roots.
        return logits - logits.mean(dim=1, keepdim=True)


def cam(classifier: Classifier, images: Tensor, settings: Attention) -> Tensor:
    return classifier.network.class_activation(classifier.network.encoder(images)[-1])


def grad_cam(classifier: Classifier, images: Tensor, settings: Attention) -> Tensor:
    return _from_library(torchcam.GradCAM, classifier, images)


def grad_cam_pp(classifier: Classifier, images: Tensor, settings: Attention) -> Tensor:
    """Written out, because torchcam 0.5 leaves the pixel weights undivided."""
    tapped: list[Tensor] = []
    with classifier.tapped.register_forward_hook(lambda _, __, output: tapped.append(output)):
        (gradients,) = torch.autograd.grad(classifier(images)[:, ROOT].sum(), tapped)
    maps, gradients = tapped[0].float(), gradients.float()
    denominator = 2 + maps.sum(dim=(2, 3), keepdim=True) * gradients.relu()
    weights = (gradients.relu() / denominator).sum(dim=(2, 3), keepdim=True)
    return (weights * maps).sum(dim=1).relu()


def smoothgrad(classifier: Classifier, images: Tensor, settings: Attention) -> Tensor:
    """As the paper has it: the mean of Grad-CAM maps of noisy copies."""
    copies = (images + settings.noise * torch.randn_like(images) for _ in range(settings.noisy_copies))
    return torch.stack([grad_cam(classifier, copy, settings) for copy in copies]).mean(dim=0)


def smooth_grad_cam_pp(classifier: Classifier, images: Tensor, settings: Attention) -> Tensor:
    options = {"num_samples": settings.noisy_copies, "std": settings.noise}
    return _from_library(torchcam.SmoothGradCAMpp, classifier, images, **options)


def score_cam(classifier: Classifier, images: Tensor, settings: Attention) -> Tensor:
    return _from_library(torchcam.ScoreCAM, classifier, images, batch_size=8 if images.is_cuda else 1)


def attention_scorer(
    method: Callable[[Classifier, Tensor, Attention], Tensor], network: Network, settings: Attention, device: Device
) -> Scorer:
    """Each image's map is stretched to 0-1, and stored as log-odds like every other score."""
    classifier = Classifier(network, min(settings.attention_level, network.architecture.levels))

    def head(images: Tensor) -> Tensor:
        with torch.enable_grad():
            return enlarged(method(classifier, images, settings).detach().float(), images)

    def score(images: Iterable[Pixels]) -> Iterator[Scores]:
        for values in score_images(network, images, device, head):
            stretched = (values - values.min()) / max(float(np.ptp(values)), 1e-30)
            yield logit(stretched.clip(1e-6, 1 - 1e-6))

    return score


@torch.no_grad()
def refit_bag_head(network: Network, tiles: Tiles, device: Device) -> None:
    """The default recipe trains this head on a few crops. Fit it to whole bags, so that these methods get its best."""
    on_device(network.eval(), device)
    bags = as_bags(tiles.for_classifier)
    bags = bags[:: -(-len(bags) // MOST_BAGS_FOR_HEAD)]
    with device.autocast():
        deepest = ([network.encoder(device.images(tiles.pixels.read(tile)[None]))[-1] for tile in bag] for bag in bags)
        pooled = np.array(
            [torch.cat([m.float().mean(dim=(2, 3)) for m in maps]).mean(0).cpu().numpy() for maps in deepest]
        )
    mean, spread = pooled.mean(axis=0), pooled.std() + 1e-9
    fitted = LogisticRegression(class_weight="balanced", max_iter=1000)
    fitted.fit((pooled - mean) / spread, [bag[0].is_root for bag in bags])
    weights = fitted.coef_[0] / spread
    network.bag_head.weight.copy_(torch.tensor(np.stack([-weights, weights]) / 2))
    network.bag_head.bias.copy_(torch.tensor([-0.5, 0.5]) * float(fitted.intercept_[0] - weights @ mean))


def _from_library(kind: Any, classifier: Classifier, images: Tensor, **options: Any) -> Tensor:
    with kind(classifier, classifier.tapped, **options) as extractor:
        maps: list[Tensor] = extractor(ROOT, classifier(images), normalized=False)
    return maps[0]
