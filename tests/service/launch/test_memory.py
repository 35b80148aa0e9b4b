import pytest

from tests.service.launch.scripts import RANDOM, alive, counted, kinds, log_of, script
from tests.service.rig import running, write_toml

# Each gets through 2 GiB, and holds so much of it that its collector, left to itself, would pass the cap.
CHURNS = {
    "java": (
        "Churn.java",
        """public class Churn { public static void main(String[] words) {
            byte[][] held = new byte[640][];
            for (int i = 0; i < 32768; i++) held[i % 640] = new byte[65536];
            System.out.println("churned");
        } }""",
        ["javac", "Churn.java"],
        "java Churn",
    ),
    "go": (
        "churn.go",
        """package main
        var held = make([][]byte, 2400)
        func main() {
            for i := 0; i < 32768; i++ {
                block := make([]byte, 65536)
                for at := 0; at < len(block); at += 4096 { block[at] = 1 }
                held[i%len(held)] = block
            }
            println("churned")
        }""",
        ["go", "build", "churn.go"],
        "./churn",
    ),
    "node": (
        "churn.js",
        """const held = new Array(640);
        for (let i = 0; i < 32768; i++) held[i % 640] = new Array(8192).fill(i);
        console.log("churned");""",
        None,
        "node churn.js",
    ),
}


@pytest.mark.tools
async def test_a_bot_over_its_memory_forfeits_with_the_reason_and_its_children_end(tmp_path):
    hog = """
    if self.match == 1:
        child = "import os, time; print(os.getpid(), file=open('hogs', 'a'), flush=True); x = b'x' * 10**8; time.sleep(99)"
        for each in [subprocess.Popen([sys.executable, "-S", "-c", child]) for _ in range(2)]:
            each.wait()
    """  # noqa: E501
    bots = {"ada": script(tmp_path, "ada", move=hog), "bob": RANDOM}
    async with running(tmp_path, bots, cores=1, memory="200MiB") as rig:
        await rig.finish()
        hogs = counted(tmp_path / "ada" / "hogs")
        assert (len(hogs), alive(hogs)) == (2, [])
    assert (kinds(rig, "ada"), kinds(rig, "bob")) == ([["crashed"], []], [[], []])
    assert rig.faults("ada")[0].detail.endswith("MiB of memory, which is over its limit of 200 MiB")
    assert "over its limit" in log_of(tmp_path, "ada", "match-1")


@pytest.mark.tools
@pytest.mark.parametrize("language", CHURNS)
async def test_a_program_that_makes_garbage_far_past_the_cap_lives_under_it(tmp_path, tool, language):
    file, source, build, churn = CHURNS[language]
    tool(build[0] if build else language)
    script(tmp_path, "ada")
    (tmp_path / "ada" / file).write_text(source)
    bot_file = {"command": ["sh", "-c", f"{churn} && exec python bot.py"]} | ({"build": build} if build else {})
    write_toml(tmp_path / "ada" / "bot.toml", bot_file)
    bots = {"ada": {"folder": "ada", "memory": "256MiB"}, "bob": RANDOM}
    async with running(tmp_path, bots, cores=1, max_crashes=1) as rig:
        await rig.finish(150)
    assert rig.faults("ada") == []
    assert "churned" in log_of(tmp_path, "ada", "start")
