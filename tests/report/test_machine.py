import pytest

from pretok_bench.measure import machine

XEON = "Intel(R) Xeon(R) CPU           E5620  @ 2.40GHz"
X86 = f"processor\t: 0\nmodel\t\t: 44\nmodel name\t: {XEON}\n\n" * 2
ARM = "processor\t: 0\nCPU implementer\t: 0x41\nCPU part\t: 0xd0c\n"


@pytest.mark.parametrize(
    ("system", "cpuinfo", "printed", "name"),
    [
        ("Linux", X86, "", XEON),
        ("Linux", ARM, "Vendor ID: ARM\n  Model name:   Neoverse-N1\n  BIOS Model name: virt", "Neoverse-N1"),
        ("Linux", ARM, "Model name: Cortex-A55\nModel name: Cortex-A76", "Cortex-A55 + Cortex-A76"),
        ("Linux", ARM, "Model name: -", "arm64"),
        ("Linux", None, "", "arm64"),
        ("Darwin", None, "Apple M2", "Apple M2"),
    ],
)
def test_the_name_of_the_cpu(tmp_path, monkeypatch, system, cpuinfo, printed, name):
    if cpuinfo:
        (tmp_path / "cpuinfo").write_text(cpuinfo)
    monkeypatch.setattr(machine, "_CPUINFO", tmp_path / "cpuinfo")
    monkeypatch.setattr(machine, "output_of", lambda *_: printed)
    monkeypatch.setattr(machine.platform, "system", lambda: system)
    monkeypatch.setattr(machine.platform, "machine", lambda: "arm64")
    assert machine.cpu_name() == name


def test_a_missing_program_says_nothing(tmp_path):
    assert machine.output_of(str(tmp_path / "absent")) == ""
