"""The peers of compare_python_kernels.py."""
