"""Before any training: open every file, and list all that is wrong."""

from collections.abc import Sequence

from milcam.errors import InputError
from milcam.io.files import Record
from milcam.io.images import read_image, read_mask
from milcam.parallel import progress, threaded
from milcam.study.manifest import Sample, Study

MOST_ROOT = 0.8  # of a traced mask. More is black roots on white, as RhizoVision takes them


def find_problems(study: Study, samples: Sequence[Sample], threads: int) -> list[str]:
    def problems_of(sample: Sample) -> list[str]:
        try:
            height, width = read_image(sample.path).shape[:2]
            for mask in filter(None, (sample.exclude, sample.correction)):
                read_mask(mask, (height, width))
            if sample.mask and read_mask(sample.mask, (height, width)).mean() > MOST_ROOT:
                raise InputError(f"{sample.mask}: nearly all of it is white. Save the roots white on black.")
        except InputError as error:
            return [f"{sample.place}: {error}"]
        return [
            f"{region.place}: the tile reaches outside its image, which is {width}x{height}. Correct its position."
            for region in study.regions[sample.name]
            if (box := region.box) and (box.x + box.width > width or box.y + box.height > height)
        ]

    checked = progress(threaded(problems_of, samples, threads), "Checking images", len(samples))
    return [problem for problems in checked for problem in problems]


def split_records(study: Study) -> list[Record]:
    return [
        {"image": sample.image, "split": sample.split, "result": f"masks/{sample.name}.png"} | dict(sample.details)
        for sample in study.samples
    ]
