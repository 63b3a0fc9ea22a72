from playwright.sync_api import expect


def test_the_threshold_the_ranking_and_the_pair_are_kept_and_a_swap_keeps_the_verdict(user):
    user.open("Benchmark", task="heart_attack").pick("Rank by", "Ranked by Brier")
    user.tab("Threshold", "Call positive from")
    (slider := user.page.get_by_role("slider").first).press("ArrowLeft")
    expect(slider).to_have_value("49")
    user.tab("Significance", "really better than")
    verdicts = []
    for pair in (("Random forest", "AdaBoost"), ("AdaBoost", "Random forest")):
        for label, name in zip(("Is this model", "really better than"), pair, strict=True):
            user.pick(label, f"Plain: {name}")
        user.sees(f"that model minus {pair[0]}")
        verdict = user.page.get_by_text("comparisons").filter(has_text=pair[1])
        verdicts.append(sorted(verdict.inner_text().split()))
    assert verdicts[0] == verdicts[1]

    user.tab("Leaderboard", "A rank is no proof")
    expect(user.box("Rank by")).to_have_value("Ranked by Brier")
    user.tab("Threshold", "Call positive from")
    expect(slider).to_have_value("49")
    user.go("Data").go("Benchmark").tab("Significance", "really better than")
    expect(user.box("Is this model")).to_have_value("Plain: AdaBoost")
    expect(user.box("really better than")).to_have_value("Plain: Random forest")


def test_calibration_shows_the_guidelines(user):
    user.open("Benchmark").tab("Calibration", "On the diagonal")
    expect(user.page.locator(".legend").first).to_contain_text("ESC 2019")
