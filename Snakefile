from snakemake.settings.types import RerunTrigger


include: "workflow/Snakefile"


# An included file cannot set this.
workflow.default_target = "all"

# Each rule's params hold a digest of its code. Snakemake would also go by a script's time, which any upgrade changes.
if workflow.dag_settings:
    workflow.dag_settings.rerun_triggers = set(workflow.rerun_triggers) - {RerunTrigger.CODE}
