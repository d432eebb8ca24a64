"""Real processes on gloo, which meet through a file and talk on the loopback."""

import multiprocessing
import runpy

import pytest
import ranks

import variate


@pytest.fixture
def launch(monkeypatch, tmp_path):
    monkeypatch.setenv("GLOO_SOCKET_IFNAME", "lo")
    # A server imports PyTorch once for all the processes.
    context = multiprocessing.get_context("forkserver")
    context.set_forkserver_preload(["torch.distributed.fsdp", "torch.distributed.tensor.debug"])

    def run(function, count, *arguments):
        processes = [
            context.Process(target=function, args=(rank, count, tmp_path, *arguments), daemon=True)
            for rank in range(count)
        ]
        for process in processes:
            process.start()
        for process in processes:
            process.join(300)
        assert [process.exitcode for process in processes] == [0] * count

    return run


@pytest.mark.parametrize("split", ["rows", "columns"])
@pytest.mark.parametrize("count", [1, 2, 3, 4])
def test_the_examples_model_is_the_same_on_any_ranks(count, split, launch, tmp_path):
    example = runpy.run_path(ranks.EXAMPLE)
    model = example["make_model"]().to_empty(device="cpu")
    example["initialise"](model, variate.Key(42))
    launch(ranks.run_example, count, split)
    assert (tmp_path / "0.txt").read_text() == example["digest"](model) + "\n"


def test_uneven_empty_and_strided_shards_on_a_mesh_of_two_axes(launch):
    launch(ranks.check_meshes, 4)


@pytest.mark.parametrize("count", [1, 2, 3, 4])
def test_a_seeded_encoder_has_the_same_weights_and_masks_on_any_ranks(count, launch):
    launch(ranks.check_seeded, count)
