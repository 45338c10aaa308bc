"""A benchmark's result against its reference's."""

from pythons import run, write


def test_a_reference_checks_the_first_call_and_a_reset_comes_before_each():
    write(
        "bench.py",
        """
        import warpwatch

        def fill(out):
            out[:] = [1.0, 2.0]
            return out

        impls = {"right": fill, "near": lambda out: [1.00001, 2.0], "idle": lambda out: out}

        @warpwatch.benchmark(params={"impl": impls}, host=True)
        def checked(state, impl):
            state.measure(impl, [0.0, 0.0], reference=fill)

        @warpwatch.benchmark(host=True)
        def pops(state):
            state.measure(list.pop, [], reset=lambda items: items.append(1))

        @warpwatch.benchmark(host=True)
        def skips(state):
            state.skip("not today")

        @warpwatch.benchmark(params={"how": ["never", "twice", "named"]}, host=True)
        def misuses(state, how):
            for _ in range({"never": 0, "twice": 2, "named": 1}[how]):
                state.measure(int)
            if how == "named":
                state.metric("time", 1, "s")
        """,
    )
    results = run("bench.py", status=2)
    passed = {name for name, result in results.items() if result["status"] == "ok"}
    assert passed == {"checked[impl=right]", "checked[impl=near]", "pops"}
    assert "wrong: 0.0, where the reference gives 1.0" in results["checked[impl=idle]"]["reason"]
    assert (results["skips"]["status"], results["skips"]["reason"]) == ("skipped", "not today")
    for how, cause in [("never", "never called"), ("twice", "twice"), ("named", "name of its own")]:
        assert cause in results[f"misuses[how={how}]"]["reason"]


def test_a_reference_shares_no_output_with_what_it_checks():
    write(
        "bench.py",
        """
        import array, types, warpwatch

        def nested(out, value=1): out[0][0] = value; return out
        def flat(out, value=1): out[0] = value; return out
        def held(out, value=1): out.items[0] = value; return out.items
        outs = {nested: [[0]], flat: array.array("d", [0]), held: types.SimpleNamespace(items=[0])}

        @warpwatch.benchmark(params={"fill": outs.keys()}, host=True, catalog=[1, 2])
        def f(state, fill):
            rivals = {1: fill, 2: lambda out: fill(out, 2)}
            state.sweep(rivals, outs[fill], reference=fill)

        @warpwatch.benchmark(host=True)
        def lazy(state):
            async def later(): pass
            state.measure(later)
        """,
    )
    results = run("bench.py", status=2)
    passed = {name for name, result in results.items() if result["status"] == "ok"}
    assert passed == {"f[fill=nested,impl=1]", "f[fill=flat,impl=1]"}
    assert "nothing to check" in results["f[fill=held,impl=2]"]["reason"]
    assert "runs none of it" in results["lazy"]["reason"]


def test_a_reference_gets_arguments_that_were_reset():
    write(
        "bench.py",
        """
        import warpwatch

        def add(total):
            total[0] += 1
            return total

        def zero(total): total[0] = 0

        @warpwatch.benchmark(host=True)
        def alone(state): state.measure(add, [7], reference=add, reset=zero)

        @warpwatch.benchmark(host=True, catalog=["add", "set"])
        def rivals(state):
            state.sweep({"add": add, "set": lambda _: [1]}, [7], reference=add, reset=zero)
        """,
    )
    assert [result["status"] for result in run("bench.py").values()] == ["ok"] * 3
