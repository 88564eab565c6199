"""What the user asked for: config, sheets and splits. Loaded while the DAG is built, so nothing heavy."""
