"""The manifest of a run: samples, labels and splits. It is read while the DAG is built, so its imports are light."""
