"""A container or a CI job: no name, no set-up, and no tomorrow."""


def test_no_name_is_needed_but_for_a_persons_decision(team, forge, nameless, tmp_path):
    box = forge.clone(tmp_path / "box")
    box.lume("init")
    assert box.write("Ferry")["committed"]
    box.lume("fact", "add", "The ferry leaves at nine.")
    team.write("Meanwhile", session="ana")  # Git knows her name, and no address.
    team.lume("sync")
    box.lume("sync")
    authors = forge.git("log", "--format=%an", "lume/memory").out.splitlines()
    assert set(authors) == {"Ana", "An agent"} and box.titles() == ["Ferry", "Meanwhile"]
    proposal = box.lume("propose", "Take the ferry.", "--json").json["proposals"][0]["id"]
    assert "user.name" in box.lume("approve", proposal, status=2).err


def test_no_name_is_needed_on_a_side_branch(shop, nameless):
    shop.lume("init", "--root", "memory")
    side = shop.worktree(shop.path.with_name("side"))
    assert side.write("Ferry")["committed"]
    side.lume("sync")
