"""One pure unit a stage: values in, values out."""
