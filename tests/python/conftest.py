import os

import pytest

# For a mesh. JAX reads it as it is imported.
os.environ["JAX_NUM_CPU_DEVICES"] = "2"
# A collection during a capture may free a program of JAX's, which invalidates the capture.
os.environ["TORCH_CUDAGRAPH_GC"] = "1"


@pytest.fixture(params=["cpu", "cuda"])
def device(request):
    """Each device of PyTorch's."""
    torch = pytest.importorskip("torch")
    if request.param == "cuda" and not torch.cuda.is_available():
        pytest.skip("PyTorch has no CUDA device")
    return torch.device(request.param)
