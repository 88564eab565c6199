"""The student's U-Net: a quarter of the default one's work, and twice its field of view.

Narrow layers on large maps waste a processor, so each block of 4 x 4 pixels is folded into channels at the start,
and the scores are unfolded at the end.
"""

from itertools import pairwise

from torch import Tensor, nn

from milcam.nets.light_unet import layer

FOLD = 4
GREY = 0.45


class SlimEncoder(nn.Module):
    def __init__(self, width: int, levels: int) -> None:
        super().__init__()
        self.channels = [width * (level + 1) for level in range(levels)]
        self.strides = [FOLD * 2**level for level in range(levels)]
        self.blocks = nn.ModuleList(
            nn.Sequential(layer(finer, own, stride=2 if level else 1), layer(own, own), layer(own, own))
            for level, (finer, own) in enumerate(pairwise([3 * FOLD**2, *self.channels]))
        )

    def forward(self, images: Tensor) -> list[Tensor]:
        """The sides must be multiples of the last stride."""
        count, _, height, width = images.shape
        rows, columns = height // FOLD, width // FOLD
        # Not pixel_unshuffle, which would move each colour of each pixel by itself.
        blocks = images.permute(0, 2, 3, 1).reshape(-1, FOLD, columns, 3 * FOLD).transpose(1, 2)
        maps = [blocks.reshape(count, rows, columns, 3 * FOLD**2).permute(0, 3, 1, 2) - GREY]
        for block in self.blocks:
            maps.append(block(maps[-1]))
        return maps[1:]


def unfolding_head(channels: int) -> nn.Module:
    """Soil and root logits for every second pixel, as the default U-Net gives."""
    return nn.Sequential(layer(channels, channels), nn.Conv2d(channels, 2 * 2**2, 1), nn.PixelShuffle(2))
