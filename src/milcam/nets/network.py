"""One network class for both recipes, and its weights on disk."""

import json
from dataclasses import asdict, dataclass
from pathlib import Path

import torch
from safetensors import safe_open
from safetensors.torch import load_file, save
from torch import Tensor, nn
from torch.nn import functional

from milcam.io.files import written
from milcam.nets.light_unet import LightDecoder, TimmEncoder
from milcam.nets.paper_unet import PaperDecoder, PaperEncoder
from milcam.nets.slim_unet import SlimEncoder, unfolding_head
from milcam.settings.stages import Backbone

PAPER_ENCODER, SLIM_ENCODER = "paper", "slim student"
OWN_ENCODERS: dict[str, type[PaperEncoder | SlimEncoder]] = {PAPER_ENCODER: PaperEncoder, SLIM_ENCODER: SlimEncoder}
RARE_ROOT_LOGIT = -3.0


@dataclass(frozen=True)
class Architecture:
    encoder: str  # one of those two, or a timm model's name
    levels: int
    width: int  # channels at the decoder's finest level
    decoder: bool = True


class Network(nn.Module):
    """Scores each pixel as root against soil, and, through the paper's average-pooled head, a whole tile."""

    def __init__(self, architecture: Architecture) -> None:
        super().__init__()
        self.architecture = architecture
        name, levels, width = architecture.encoder, architecture.levels, architecture.width
        own = OWN_ENCODERS.get(name)
        self.encoder: PaperEncoder | SlimEncoder | TimmEncoder = (
            own(width, levels) if own else TimmEncoder(name, levels)
        )
        channels = self.encoder.channels
        self.bag_head = nn.Linear(channels[-1], 2)
        if architecture.decoder:
            self.decoder = PaperDecoder(channels) if name == PAPER_ENCODER else LightDecoder(channels, width)
            self.pixel_head = unfolding_head(width) if name == SLIM_ENCODER else nn.Conv2d(width, 2, 1)
            if not own:
                self.pixel_head.bias = nn.Parameter(torch.tensor([0.0, RARE_ROOT_LOGIT]))

    @property
    def stride(self) -> int:
        return self.encoder.strides[-1]

    def forward(self, images: Tensor) -> Tensor:
        """Root log-odds, N x H x W."""
        return self.pixel_logits(self.encoder(images), images)

    def pixel_logits(self, maps: list[Tensor], images: Tensor) -> Tensor:
        return self.logits_from(self.decoder(maps), images)

    def logits_from(self, decoded: Tensor, images: Tensor) -> Tensor:
        return enlarged(root_log_odds(self.pixel_head(decoded)), images)

    def bag_logits(self, maps: list[Tensor]) -> Tensor:
        """Soil and root logits, N x 2."""
        logits: Tensor = self.bag_head(maps[-1].mean(dim=(2, 3))).float()
        return logits

    def class_activation(self, deepest: Tensor) -> Tensor:
        """CAM: the bag head applied before pooling, so that its mean is the tile's root log-odds."""
        return root_log_odds(self.bag_head(deepest.movedim(1, 3)).movedim(3, 1))

    def levels(self, images: Tensor) -> dict[int | str, Tensor]:
        """All that `features` can give, from one pass."""
        maps = self.encoder(images)
        return dict(enumerate(maps, start=1)) | ({"decoder": self.decoder(maps)} if self.architecture.decoder else {})

    def own_logits(self, levels: dict[int | str, Tensor], images: Tensor) -> Tensor:
        """Its pixel scores. The paper's classifier has none, and gives its class activation map."""
        if self.architecture.decoder:
            return self.logits_from(levels["decoder"], images)
        return enlarged(self.class_activation(levels[self.architecture.levels]), images)

    def features(self, images: Tensor, level: int | str) -> Tensor:
        """The maps of an encoder level, counted from 1, or the decoder's last ones."""
        maps = self.encoder(images)
        features: Tensor = maps[level - 1] if isinstance(level, int) else self.decoder(maps)
        return features


def new_network(settings: Backbone, weights: Path | None, seed: int, decoder: bool = True) -> Network:
    torch.manual_seed(seed)
    network = Network(Architecture(settings.encoder, settings.levels, settings.width, decoder))
    if weights and isinstance(network.encoder, TimmEncoder):
        network.encoder.load_pretrained(weights)
    return network


def root_log_odds(logits: Tensor) -> Tensor:
    """A two-class softmax is the sigmoid of this difference."""
    return logits[:, 1].float() - logits[:, 0].float()


def enlarged(scores: Tensor, images: Tensor) -> Tensor:
    if scores.shape[-2:] == images.shape[-2:]:
        return scores
    return functional.interpolate(scores[:, None], size=images.shape[-2:], mode="bilinear")[:, 0]


def save_network(network: Network, path: Path) -> None:
    tensors = {name: tensor.detach().cpu().contiguous() for name, tensor in network.state_dict().items()}
    with written(path) as partial:
        partial.write_bytes(save(tensors, metadata={"architecture": json.dumps(asdict(network.architecture))}))


def load_network(path: Path) -> Network:
    with safe_open(path, "pt") as stored:
        network = Network(Architecture(**json.loads(stored.metadata()["architecture"])))
    network.load_state_dict(load_file(path))
    return network.eval()
