# snakemake --profile slurm
# ---------------------------------------------------------------------------------------------------------------------
# Your cluster. Remove the # from the lines that it needs; with none, jobs go to the default account and partition.
default-resources:
  # slurm_account: my-lab
  # slurm_partition: cpu
  mem_mb: 2000
  runtime: 30
set-resources:
  train_classifier: &gpu_job
    gpu: 1  # 0 on a cluster with no GPUs
    # slurm_partition: gpu
    # gpu_model: a100
# ---------------------------------------------------------------------------------------------------------------------
  extract_features: *gpu_job
  make_pseudo_labels: *gpu_job
  train_unet: *gpu_job
  train_student: *gpu_job
  relearn: *gpu_job
  segment: *gpu_job
  map_scores: *gpu_job
  judge_classifier: *gpu_job
  map_attention: *gpu_job
  predict_images: *gpu_job
  describe_superpixels: *gpu_job

executor: slurm
jobs: 100
local-cores: 1
software-deployment-method: conda
latency-wait: 60
# Each retry doubles a job's memory and time, and training resumes from its checkpoint.
retries: 2
rerun-incomplete: true
show-failed-logs: true

# Short jobs share one submission.
groups:
  sample_bags: fit
  fit_milcam: fit
  evaluate: finish
  write_tables: finish
  write_report: finish
  find_paths: follow
  deliver_sequence: follow
