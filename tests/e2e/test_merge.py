"""Sets of recordings, and `dogfish merge`."""

import json
import shutil
import unittest
from pathlib import Path

import harness

RECORDINGS = Path(__file__).resolve().parents[1] / "recordings"
BUSY = ("sh", "-c", "i=0; while [ $i -lt 20000 ]; do i=$((i + 1)); done")


def without_files(report):
    return {key: value for key, value in json.loads(report).items() if not key.startswith("file")}


class Sets(harness.TestCase):
    def record_set(self, *flags):
        (self.folder / "set").mkdir()
        members = []
        for name in ("a", "b"):
            self.record(*BUSY, flags=flags)
            members.append(harness.Recording(self, self.output.rename(self.folder / "set" / f"{name}.dogfish")))
        return members

    def check_kind(self, preset, *views):
        members = self.record_set("--preset", preset)
        self.dogfish("merge", "-o", "all.dogfish", "set")
        folder, merged = (harness.Recording(self, self.folder / name) for name in ("set", "all.dogfish"))
        self.assertEqual(folder.info["samples"], sum(member.info["samples"] for member in members))
        self.assertEqual(without_files(json.dumps(folder.info)), without_files(json.dumps(merged.info)))
        for view in ("summary", *views):
            reports = [each.read("report", "--view", view, "--format", "json") for each in (folder, merged)]
            self.assertEqual(without_files(reports[0]), without_files(reports[1]), view)
        return merged

    def test_time(self):
        merged = self.check_kind("time", "tree")
        self.assertEqual(len({row["pid"] for row in merged.rows("processes")}), 2)
        self.assertIn("none of the recordings was under way", merged.notices["paused"])

    def test_system(self):
        self.check_kind("system", "syscalls", "scheduler")

    def test_counters(self):
        self.check_kind("counters", "counters")


class Files(harness.TestCase):
    records = False

    def setUp(self):
        super().setUp()
        self.set = self.folder / "set.dogfish"
        self.set.mkdir()
        self.member = Path(shutil.copy(RECORDINGS / "version-1.dogfish", self.set / "a.dogfish"))

    def test_what_cannot_be_used_is_named(self):
        (self.set / "empty.dogfish").touch()
        (self.set / "notes.txt").write_text("no member")
        shutil.copy(RECORDINGS / "version-2.dogfish", self.set / "runs.dogfish")
        said = self.dogfish("merge", "-o", "all.dogfish", self.set).stderr
        self.assertIn("empty.dogfish: it is empty", said)
        notice = harness.Recording(self, self.folder / "all.dogfish").notices["left-out-files"]
        self.assertRegex(notice, "2 files .*empty.dogfish: it is empty; runs.dogfish: it holds repeated runs")
        shutil.copy(RECORDINGS / "version-3.dogfish", self.folder / "empty.dogfish")
        said = self.dogfish("merge", "-o", "more.dogfish", "all.dogfish", "empty.dogfish").stderr
        self.assertIn("1 file of the folder is left out. runs.dogfish", said)

    def test_nothing_of_another_job_gets_in(self):
        job = harness.Recording(self, shutil.copy(RECORDINGS / "version-3.dogfish", self.set / "job.dogfish"))
        both = harness.Recording(self, self.set)
        self.assertIn("a.dogfish: it is of another job", both.notices["left-out-files"])
        self.assertEqual([both.info[key] for key in ("samples", "modules")], [1200, job.info["modules"]])

    def test_a_set_can_be_the_newest_recording(self):
        self.assertEqual(json.loads(self.dogfish("info", "--format", "json").stdout)["samples"], 370)

    def test_mistakes_change_no_file(self):
        (self.folder / "link.dogfish").symlink_to(self.member)
        (self.folder / "notes.txt").write_text("precious")
        (self.folder / "none").mkdir()
        for words, status, cause in (
            ((self.set,), 2, "-o must name"),
            (("-o", "x.dogfish"), 2, "no recordings"),
            (("-o", "link.dogfish", self.set), 2, "is one of the recordings"),
            (("-o", self.member, self.member), 2, "is one of the recordings"),
            (("-o", self.set / "all.dogfish", self.set), 2, "would become a member"),
            (("-o", "notes.txt", self.set), 1, "notes.txt"),
            (("-o", "x.dogfish", "none"), 1, "without *.dogfish files"),
            (("-o", "x.dogfish", self.set, "notes.txt"), 1, "not a dogfish recording"),
            (("-o", "x.dogfish", self.set, "link.dogfish"), 1, "would count twice"),
        ):
            self.assertIn(cause, self.dogfish("merge", *words, status=status).stderr)
        self.assertEqual(self.member.read_bytes(), (RECORDINGS / "version-1.dogfish").read_bytes())
        self.assertEqual((self.folder / "notes.txt").read_text(), "precious")
        self.assertEqual(list(self.folder.glob("x.*")) + list(self.folder.glob(".dogfish-*")), [])


class Version3(harness.TestCase):
    records = False

    def setUp(self):
        super().setUp()
        self.job = harness.Recording(self, RECORDINGS / "version-3.dogfish")

    def test_facts(self):
        info = self.job.info
        self.assertEqual((info["samples"], info["complete"], info["job_size"]), (1200, True, 4))
        self.assertEqual([rank["host"] for rank in info["ranks"]], ["node0", "node0", "node1", "node1"])
        self.assertEqual(info["clock_uncertainty_ns"], 1_000_000)
        self.assertIn("node1: ranks 2-3", self.job.read("info"))

    def test_exports_keep_equal_pids_apart(self):
        roots = {line.split(";")[0] for line in self.job.read("export", "--format", "folded", "--process-frames").splitlines()}
        self.assertEqual(roots, {f"solver-{1000 + rank % 2} (rank {rank} on node{rank // 2})" for rank in range(4)})
        for name in ("chrome", "firefox", "speedscope"):
            text = self.job.read("export", "--format", name, "--host", "node1", "-o", "-")
            self.assertIn("(rank 3 on node1)", text)
            self.assertNotIn("node0)", text)

    def test_diff_takes_the_filters(self):
        report = self.dogfish("diff", self.job.path, self.job.path, "--rank", "1-2").stdout
        self.assertIn("ranks 1-2", report)


if __name__ == "__main__":
    unittest.main()
