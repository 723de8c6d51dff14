"""Train the models, evaluate them and convert them to ONNX."""
