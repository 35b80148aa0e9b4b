import textwrap

import pytest

from tests.service.launch.scripts import RANDOM, alive, counted, events, kinds, log_of, script, seen_by, submission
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


FILL = """
def fill(handle, mebibytes=400):
    for _ in range(mebibytes):
        os.write(handle, bytes(1 << 20))
        time.sleep(0.003)
    return handle

def touch_and_drop(view):
    for start in range(0, len(view), 1 << 20):
        view[start : start + (1 << 20)] = bytes(1 << 20)
        view.madvise(mmap.MADV_DONTNEED, start, 1 << 20)
    return view
"""
HOARDS = {
    "memfd": "fill(os.memfd_create('hoard'))",
    "memfds in flight": """
        ends = socket.socketpair()
        for _ in range(40):
            socket.send_fds(ends[0], [b"x"], [handle := fill(os.memfd_create("hoard"), 10)])
            os.close(handle)
    """,
    "shared mappings out of view": "held = [touch_and_drop(mmap.mmap(-1, 10 << 20)) for _ in range(40)]",
    "detached segments": """
        libc.shmat.restype = ctypes.c_void_p
        for _ in range(40):
            place = libc.shmat(libc.shmget(0, 10 << 20, 0o600), None, 0)
            ctypes.memset(place, 1, 10 << 20)
            libc.shmdt(ctypes.c_void_p(place))
    """,
    "/tmp": "fill(os.open('/tmp/hoard', os.O_CREAT | os.O_WRONLY))",
    "/dev/shm": "fill(os.open('/dev/shm/hoard', os.O_CREAT | os.O_WRONLY))",
    "its layer": "fill(os.open('hoard', os.O_CREAT | os.O_WRONLY))",
    "sockets": "held = [socket.socketpair() for _ in range(480)]; [it.send(bytes(200_000)) for it, _ in held]",
    "behind an ended thread": """
        if not os.fork():
            threading.Thread(target=lambda: (time.sleep(0.2), b"x" * (200 << 20), time.sleep(30))).start()
            libc.pthread_exit(None)
    """,
}


@pytest.mark.tools
async def test_all_that_a_confined_bot_can_hold_counts_towards_its_memory(tmp_path, class_of, logs):
    for number, hoard in enumerate(HOARDS.values()):
        submission(tmp_path, str(number), before=f"{FILL}\n{textwrap.dedent(hoard)}\ntime.sleep(20)")
    async with running(tmp_path, {}, memory="128MiB", max_crashes=1, matches_per_bot=2, **class_of) as rig:
        await rig.finish(150)
    causes = {list(HOARDS)[int(line["bot"])]: line["cause"].partition(", ")[2] for line in events(logs, "bot failed")}
    assert causes == dict.fromkeys(HOARDS, "which is over its limit of 128 MiB")


@pytest.mark.tools
async def test_a_memfd_counts_with_no_sandbox_too(tmp_path):
    ada = script(tmp_path, "ada", before=FILL, move=f"{HOARDS['memfd']}; time.sleep(20)", memory="128MiB")
    async with running(tmp_path, {"ada": ada, "bob": RANDOM}, cores=1, max_crashes=1) as rig:
        await rig.finish()
    assert rig.faults("ada")[0].detail.endswith("over its limit of 128 MiB")


@pytest.mark.tools
async def test_shared_memory_within_the_default_cap_works_and_is_counted_once(tmp_path, class_of):
    use = """
    import multiprocessing
    view = mmap.mmap(fill(os.memfd_create("table"), 600), 0)
    total = sum(view[::4096])
    shared = mmap.mmap(-1, 1 << 20)
    if not os.fork():
        shared[0] = 7
        os._exit(0)
    os.wait()
    with multiprocessing.Pool(2) as pool:
        print(json.dumps([total, shared[0], pool.map(abs, [-1, -2])]))
    time.sleep(0.5)
    """
    submission(tmp_path, "ada", before=FILL + textwrap.dedent(use))
    submission(tmp_path, "bob", move="held = b'x' * (1100 << 20); time.sleep(20)")
    async with running(tmp_path, {}, max_crashes=1, **class_of) as rig:
        await rig.finish()
    assert (seen_by(tmp_path, "ada"), rig.faults("ada")) == ([0, 7, [1, 2]], [])
    assert rig.faults("bob")[0].detail.endswith("over its limit of 1,024 MiB")


@pytest.mark.tools
async def test_a_file_that_a_build_has_removed_but_holds_open_counts_towards_its_disk(tmp_path, class_of):
    hold = "import tempfile, time\nheld = [tempfile.TemporaryFile(dir='.') for _ in range(9)]\n"
    submission(
        tmp_path, "ada", build=["python", "-c", f"{hold}[it.write(bytes(2**20)) for it in held]; time.sleep(20)"]
    )
    async with running(tmp_path, {"bob": RANDOM}, builds={"disk": "4MiB"}, **class_of) as rig:
        await rig.finish()
    assert rig.run.schedule.tournament.unbuilt == {
        "ada": "its build filled its folder with more than 4MiB (builds.disk)"
    }
