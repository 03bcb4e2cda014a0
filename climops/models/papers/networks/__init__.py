"""The papers' neural networks. TensorFlow is imported only when one is trained or applied."""
