from torch_wiring import checkpoint_of, device_of, finish_training
from wiring import job

from milcam.io.packs import Tiles
from milcam.nets.network import load_network
from milcam.settings.stages import Student
from milcam.stages.student import train_student

with job(snakemake) as (inputs, outputs, params):
    device, settings = device_of(snakemake), Student(**params.settings)
    teacher, checkpoint = load_network(inputs.teacher), checkpoint_of(snakemake, device)
    tiles, season = Tiles(inputs.index, inputs.pixels), Tiles(*inputs.season)
    student, curve = train_student(teacher, tiles, season, settings, params.seed, device, checkpoint)
    finish_training(outputs, student, curve, device, checkpoint)
