import pytest


@pytest.fixture(params=["cpu", "cuda"])
def device(request):
    """Each device of PyTorch's."""
    torch = pytest.importorskip("torch")
    if request.param == "cuda" and not torch.cuda.is_available():
        pytest.skip("PyTorch has no CUDA device")
    return torch.device(request.param)
