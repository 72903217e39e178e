"""The fault campaign. docs/safety.md describes it."""

from pathlib import Path

from wayhawk_bench.faults.campaign import command

if __name__ == "__main__":
    command(default_map={"config": Path(__file__).parents[1] / "launch" / "x500_d435.toml"})
