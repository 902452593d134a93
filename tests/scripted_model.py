"""A stand-in for a local model: a shell script behind `lume.command` that keeps its prompts."""

from lume_git.config import STEPS


class ScriptedModel:
    def __init__(self, repo, folder, **policy):
        """Curation is switched off, so that every call is the ladder's."""
        self.folder = folder
        (folder / "prompts").mkdir(parents=True)
        self.say("A summary.")
        repo.set_policy(steps=dict.fromkeys(STEPS, False), **policy)
        repo.git("config", "lume.summariser", "command")
        repo.git("config", "lume.command", f"sh {folder}/model.sh")

    def run(self, script):
        """The script finds its prompt in the file `$prompt`, and its call's number in `$call`."""
        prompts = self.folder / "prompts"
        (self.folder / "model.sh").write_text(
            f"call=$(($(ls {prompts} | wc -l) + 1))\nprompt={prompts}/$call\n"
            f'cat >"$prompt"\n{script}\n'
        )

    def say(self, text):
        self.run(f"cat <<'END'\n<summary>{text}</summary>\nEND")

    @property
    def prompts(self):
        files = sorted((self.folder / "prompts").iterdir(), key=lambda file: int(file.name))
        return [file.read_text() for file in files]
