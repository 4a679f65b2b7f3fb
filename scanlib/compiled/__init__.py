"""The default trainer: the arithmetic of `training.TorchTrainer`, compiled with Numba.

Read from the bottom up: `linear` (products, the gradient's norm, Adam), `team` (those, shared
among threads), `cells`, `attention`, `stack` (layers over time), `trial` (one example, forward and
backward) and `trainer` (the bridge to the PyTorch module). `inference` is the forward pass for many
commands at once. A name that starts with d is the loss's gradient with respect to the rest of the
name.
"""
