"""The loops of kernels/nests/ beside PyTorch's own operations.

Each function of the modules here takes sizes and gives a `Trial`, on PyTorch's default device.
"""
