import os

import pytest

# For a mesh. JAX reads it as it is imported.
os.environ["JAX_NUM_CPU_DEVICES"] = "2"


@pytest.fixture(params=["cpu", "cuda"])
def device(request):
    """Each device of PyTorch's."""
    torch = pytest.importorskip("torch")
    if request.param == "cuda" and not torch.cuda.is_available():
        pytest.skip("PyTorch has no CUDA device")
    return torch.device(request.param)
