# For https://snakemake.github.io/snakemake-workflow-catalog
usage:
  mandatory-flags:
    desc: "The workflow runs the milcam package, so install that beside Snakemake. Then name your sheet of images."
    flags: "--config samples=samples.tsv"
  software-stack-deployment:
    conda: true
    apptainer: false
    apptainer+conda: false
  report: true
