"""Starting the back end that a reference names."""

from xvad_engine.devices import Device
from xvad_engine.flow.dis import DisFlow
from xvad_engine.flow.interface import FlowEstimator, device_for
from xvad_engine.options import Flow


def open_estimator(flow: Flow, size: tuple[int, int], device: Device | None = None) -> FlowEstimator:
    if flow.name == "dis":
        return DisFlow()
    from xvad_engine.flow.sea_raft.checkpoint import load_networks  # PyTorch is slow to import
    from xvad_engine.flow.sea_raft.estimator import SeaRaftFlow

    return SeaRaftFlow(load_networks(flow.weights, device or device_for(flow.name)), size)
