# What a target asks for, and what is said once it is made.


def with_all_behind(*wanted):
    """A failed rerun deletes its output. Unless a target names that file, Snakemake takes older results for current."""

    def files(wildcards):
        waiting = [file for each in wanted for file in flatten([each(wildcards) if callable(each) else each])]
        found, makers = {}, [each for each in workflow.rules if each.name != "fetch_weights"]
        while waiting:
            file = str(waiting.pop())
            if file not in found and (maker := next((each for each in makers if each.is_producer(file)), None)):
                found[file] = maker
                waiting += maker.expand_input(maker.get_wildcards(file))[0]
        return list(found)

    return files


def mention_warnings():
    """A target's file is missing after --until or --touch."""
    writers = {"all": "write_report", "compare": "write_comparison", "predict": "write_prediction"}
    for target, writer in (writers | {"turnover": "write_turnover"}).items():
        outputs = workflow.get_rule(writer).output
        if target in (workflow.dag_settings.targets or {"all"}) and Path(outputs.warnings).exists():
            for line in Path(outputs.warnings).read_text(encoding="utf-8").splitlines():
                logger.warning(f"milcam: {line}")
            logger.warning(f"milcam: the report is {outputs.page}.")


onsuccess:
    mention_warnings()
