"""Export to ONNX Runtime with int8 weights."""
