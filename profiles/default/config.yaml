# Snakemake loads this on every run. After a kill, the same command carries on.
rerun-incomplete: true
# Not `code`: Snakemake would go by a script's time, which any upgrade changes. Each rule's params hold a digest of its code.
rerun-triggers: [mtime, params, input, software-env]
