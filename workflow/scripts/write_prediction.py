from wiring import job

from milcam.io.files import write_table
from milcam.predict.tables import agreement, gathered, review_rows, trait_rows, visit_rows
from milcam.report.prediction import write_prediction
from milcam.wiring import frozen

with job(snakemake) as (inputs, outputs, params):
    records, failures = gathered(inputs.records)
    visits, review = visit_rows(records), review_rows(records, params.review_images, outputs.review)
    column, traced = frozen.TRACED_LENGTHS.read()
    compared = agreement(records, column, traced) if traced else None
    write_table(outputs.traits, trait_rows(records))
    write_table(outputs.by_depth, visits, ("experiment", "tube", "window", "depth_cm", "date"))
    write_table(outputs.failures, failures, ("image", "error"))
    write_table(outputs.review, review)
    write_table(outputs.compared, compared[0] if compared else [], ("image",))
    write_table(outputs.agreement, compared[1:] if compared else [], ("images",))
    write_prediction(records, visits, failures, review, compared, outputs.page)
