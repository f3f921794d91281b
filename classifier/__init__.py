"""From photos to signs. The only package that imports torch or ONNX Runtime."""
