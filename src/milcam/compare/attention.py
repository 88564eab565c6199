"""The attention maps that Table 1 sets against MIL-CAM. They are computed in float32, where gradients stay above 0."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace

import torch
from scipy.special import logit
from torch import Tensor

from milcam.io.images import Pixels, Scores
from milcam.nets.device import Device
from milcam.nets.inference import score_images
from milcam.nets.network import Network, enlarged, root_log_odds
from milcam.nets.windows import Scorer
from milcam.settings.compare import Attention

PIXELS = (2, 3)


def cam(network: Network, images: Tensor, settings: Attention) -> Tensor:
    return network.class_activation(network.encoder(images)[-1])


def grad_cam(network: Network, images: Tensor, settings: Attention) -> Tensor:
    maps, gradients = _maps_and_gradients(network, images, settings)
    return _weighted(maps, gradients.mean(PIXELS))


def grad_cam_pp(network: Network, images: Tensor, settings: Attention) -> Tensor:
    maps, gradients = _maps_and_gradients(network, images, settings)
    return _weighted(maps, _plus_plus_weights(maps, [gradients]))


def smoothgrad(network: Network, images: Tensor, settings: Attention) -> Tensor:
    """As the paper has it: the mean of Grad-CAM maps of noisy copies."""
    return torch.stack([grad_cam(network, copy, settings) for copy in _noisy(images, settings)]).mean(dim=0)


def smooth_grad_cam_pp(network: Network, images: Tensor, settings: Attention) -> Tensor:
    maps = _tapped(network.encoder(images), settings)
    gradients = (_maps_and_gradients(network, copy, settings)[1] for copy in _noisy(images, settings))
    return _weighted(maps, _plus_plus_weights(maps, gradients))


def score_cam(network: Network, images: Tensor, settings: Attention) -> Tensor:
    """Each map is weighted by the score of the image seen through it."""
    maps = _tapped(network.encoder(images), settings)
    veils = (_stretched(enlarged(channel, images))[:, None] for channel in maps.unbind(dim=1))
    scores = [_root_score(network, network.encoder(images * veil)) for veil in veils]
    return _weighted(maps, torch.stack(scores, dim=1).softmax(dim=1))


def attention_scorer(
    method: Callable[[Network, Tensor, Attention], Tensor], network: Network, settings: Attention, device: Device
) -> Scorer:
    """Each image's map is stretched to 0-1, and stored as log-odds like every other score."""

    def head(images: Tensor) -> Tensor:
        return enlarged(method(network, images, settings), images)

    def score(images: Iterable[Pixels]) -> Iterator[Scores]:
        for values in score_images(network, images, replace(device, precision=torch.float32), head):
            yield logit(_stretched(torch.from_numpy(values)).numpy().clip(1e-6, 1 - 1e-6))

    return score


def _root_score(network: Network, levels: list[Tensor]) -> Tensor:
    """Softmax ignores what both logits share, so only the root's lead over their mean says anything about roots."""
    return root_log_odds(network.bag_logits(levels)) / 2


def _tapped(levels: list[Tensor], settings: Attention) -> Tensor:
    return levels[min(settings.attention_level, len(levels)) - 1]


@torch.enable_grad()
def _maps_and_gradients(network: Network, images: Tensor, settings: Attention) -> tuple[Tensor, Tensor]:
    levels = network.encoder(images)
    maps = _tapped(levels, settings)
    return maps.detach(), torch.autograd.grad(_root_score(network, levels).sum(), maps)[0]


def _plus_plus_weights(maps: Tensor, gradients: Iterable[Tensor]) -> Tensor:
    """The derivatives of exp(score) are powers of the gradient, here averaged over an image's copies.

    Their ratio is taken with no small constant added, since any would outweigh the square of a pixel's gradient.
    """
    first = second = third = torch.zeros_like(maps)
    copies = 0
    for gradient in gradients:
        rising = gradient.relu()
        first, second, third, copies = first + gradient, second + rising**2, third + rising**3, copies + 1
    shares = (second / (2 * second + maps.sum(PIXELS, keepdim=True) * third)).nan_to_num(0, 0, 0)
    return (shares * first.relu() / copies).sum(PIXELS)


def _weighted(maps: Tensor, weights: Tensor) -> Tensor:
    return torch.einsum("nchw,nc->nhw", maps, weights).relu()


def _noisy(images: Tensor, settings: Attention) -> Iterator[Tensor]:
    return (images + settings.noise * torch.randn_like(images) for _ in range(settings.noisy_copies))


def _stretched(maps: Tensor) -> Tensor:
    """To 0-1, over the last two axes. A flat map becomes 0."""
    raised = maps - maps.amin((-2, -1), keepdim=True)
    return (raised / raised.amax((-2, -1), keepdim=True)).nan_to_num()
