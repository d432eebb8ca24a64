"""What binding/pytorch.cpp asks only once a cheaper sign has made it possible."""

import sys


def is_making_fx_graph() -> bool:
    proxies = sys.modules.get("torch.fx.experimental.proxy_tensor")
    return proxies is not None and proxies.get_proxy_mode() is not None


def has_tangent(tensor: object) -> bool:
    return sys.modules["torch"].autograd.forward_ad.unpack_dual(tensor).tangent is not None
