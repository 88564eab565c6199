"""From score maps to masks: thresholds, pieces and the CRF."""
