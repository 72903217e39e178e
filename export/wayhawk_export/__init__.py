"""Hugging Face weights to ONNX bundles."""
