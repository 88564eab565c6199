include: "workflow/Snakefile"


# An included file cannot set this.
workflow.default_target = "all"
