"""The command line. Commands only convert arguments, and import their job late so that `--help` is quick."""

import gc
import json
import logging
import re
import sqlite3
import sys
from datetime import date, datetime
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from climops import __version__
from climops.core import progress
from climops.core.errors import ClimopsError
from climops.core.wording import TextTable, marked
from flows import terminal

if TYPE_CHECKING:
    from climops.settings import Settings

app = typer.Typer(no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False, rich_markup_mode=None)
alerts = typer.Typer(no_args_is_help=True, help="Check the alert channels.")
app.add_typer(alerts, name="alerts")

Home = Annotated[Path | None, typer.Option(metavar="DIR", help="The store; by default ~/.climops. Also CLIMOPS_HOME.")]
Config = Annotated[Path | None, typer.Option(metavar="FILE", envvar="CLIMOPS_CONFIG", help="A TOML file of settings.")]
Sample = Annotated[bool, typer.Option("--sample", help="Use the simulated world.")]
From = Annotated[
    Path | None, typer.Option("--from", metavar="DIR", help="Read one subfolder per source, with no network.")
]
Only = Annotated[str, typer.Option(metavar="A,B", help="Product names, such as warning,global.")]
Models = Annotated[str, typer.Option(metavar="A,B", help="Model names.")]
AsOf = Annotated[
    datetime | None, typer.Option(formats=["%Y-%m-%d"], metavar="DATE", help="Date the outlook, and hide later data.")
]
Reason = Annotated[str, typer.Option(help="Why. It goes on record.")]
Series = Annotated[str | None, typer.Option(metavar="NAME", help="Only this country's or city's values.")]
Rates = Annotated[str, typer.Option(metavar="PERCENT", help="Yearly growth, such as -3, or one a year: 1,0,-2.")]


def _settings(config: Path | None, home: Path | None) -> Settings:
    from climops.settings import load_settings

    return load_settings(config, home=home)


def _names(text: str) -> list[str]:
    return [name for name in re.split(r"[,\s]+", text.lower()) if name]


def _fractions(percentages: str) -> list[float]:
    try:
        return [float(rate.strip("% ")) / 100 for rate in percentages.split(",")]
    except ValueError:
        raise ClimopsError("Growth is in percent a year, such as --coal -3 or --gas 2,1.5,0.") from None


def _flow_parameters(config: Path | None, home: Path | None, sample: bool, folder: Path | None) -> dict[str, Any]:
    """With absolute paths: a flow may start in another folder."""
    paths = {"home": _settings(config, home).home_for(sample=sample), "config": config, "folder": folder}
    return {name: path and str(path.expanduser().resolve()) for name, path in paths.items()} | {"sample": sample}


def _start_flow(
    name: str,
    config: Path | None,
    home: Path | None,
    sample: bool,
    folder: Path | None,
    only: str,
    as_of: datetime | None,
    **more: Any,
) -> None:
    from flows.server import embedded

    parameters = _flow_parameters(config, home, sample, folder)
    day: date | None = as_of.date() if as_of else None
    with embedded(Path(parameters["home"])) as wait_for_server:
        # These imports take seconds, which pass while the server starts.
        from climops.jobs import summary
        from climops.jobs.homes import open_home
        from climops.sources.validation import gate
        from flows import cycle

        open_home(_settings(config, home), sample=sample, folder=folder, only=_names(only), as_of=day)
        wait_for_server(meanwhile=gate.load_library)
        state = getattr(cycle, name)(**parameters, only=_names(only), as_of=day, **more, return_state=True)
        outcome = state.result(raise_on_failure=False)
    failure = outcome if isinstance(outcome, BaseException) else None
    for result in getattr(failure, "results", ()) if failure else outcome:
        terminal.show(*summary.of(result))
    if failure:
        raise failure


def _version(wanted: bool) -> None:
    if wanted:
        terminal.show(f"climops {__version__}")
        raise typer.Exit


@app.callback()
def _root(
    version: Annotated[
        bool, typer.Option("--version", callback=_version, is_eager=True, help="Show the version.")
    ] = False,
) -> None:
    """Next-decade warning levels and temperature forecasts, with calibrated uncertainty and alerts."""


@app.command()
def run(
    sample: Sample = False,
    folder: From = None,
    only: Only = "",
    as_of: AsOf = None,
    refresh: Annotated[
        bool, typer.Option("--refresh", help="Ask the providers again, whatever their markers say.")
    ] = False,
    home: Home = None,
    config: Config = None,
) -> None:
    """Pull, validate, forecast, publish and alert."""
    _start_flow("run", config, home, sample, folder, only, as_of, refresh=refresh)


@app.command()
def retrain(
    sample: Sample = False,
    folder: From = None,
    only: Only = "",
    models: Models = "",
    as_of: AsOf = None,
    home: Home = None,
    config: Config = None,
) -> None:
    """Refit the costly models, hindcast them, reweight and publish."""
    _start_flow("retrain", config, home, sample, folder, only, as_of, models=_names(models))


@app.command()
def serve(
    cron: Annotated[str, typer.Option(help="When to run, in UTC.")] = "17 6 * * *",
    retrain_cron: Annotated[str, typer.Option(help="When to retrain, in UTC.")] = "47 7 20 * *",
    port: Annotated[int, typer.Option(min=0, max=65535, help="The loopback port of Prefect's pages.")] = 4200,
    sample: Sample = False,
    folder: From = None,
    home: Home = None,
    config: Config = None,
) -> None:
    """Run now, and then on a schedule, on this machine."""
    from climops.jobs.homes import open_home
    from flows.serve import serve

    store = open_home(_settings(config, home), sample=sample, folder=folder)
    serve(store.path, _flow_parameters(config, home, sample, folder), port=port, cron=cron, retrain_cron=retrain_cron)


@app.command()
def check(
    source: Annotated[str, typer.Argument(help="A source, such as cities.")],
    files: Annotated[list[Path], typer.Argument(help="Its files, or a folder of them.")],
    out: Annotated[Path | None, typer.Option(metavar="FILE", help="Write the values as a CSV file.")] = None,
) -> None:
    """Show how files are read and judged. It needs no home."""
    from climops.core.csv_files import write_csv
    from climops.jobs.check import check

    if out and out.resolve() in [file.resolve() for file in files]:
        raise ClimopsError(f"{out} is one of the files to check. Give --out another name.")
    checked = check(source.lower(), files)
    terminal.show(*checked.description())
    if checked.refusals:
        raise ClimopsError("\n".join(checked.refusals))
    if out:
        write_csv(checked.values(), out)


@app.command()
def hindcast(
    product: Annotated[str, typer.Argument(help="A product, such as global.")],
    out: Annotated[Path | None, typer.Option(metavar="FILE", help="The file for the forecasts.")] = None,
    origins: Annotated[str, typer.Option(metavar="FIRST:LAST", help="Years, both included.")] = "",
    models: Models = "",
    month: Annotated[int, typer.Option(min=1, max=12, help="Origins are the end of this month.")] = 12,
    leads: Annotated[int, typer.Option(min=1, max=30, help="Years ahead.")] = 10,
    sample: Sample = False,
    folder: From = None,
    home: Home = None,
    config: Config = None,
) -> None:
    """Forecast from past origins, and score every model."""
    from climops.jobs.hindcast import blended_product, hindcast
    from climops.skill.scores import summarise

    span = re.fullmatch(r"(\d{4})(?:[:-](\d{4}))?", origins)
    years = range(int(span[1]), int(span[2] or span[1]) + 1) if span else range(0)
    if origins and not years:
        raise ClimopsError(f"--origins takes a year or FIRST:LAST, such as 1984:2024, not {origins!r}.")
    names = _names(models)
    sums = hindcast(
        _settings(config, home),
        product,
        out=out,
        sample=sample,
        folder=folder,
        origins=years,
        models=names,
        month=month,
        leads=leads,
    )
    baseline = blended_product(product).spec.baseline
    by_model = summarise(sums, ["group", "model"], baseline=baseline)
    by_lead = summarise(sums, ["group", "model", "lead"], baseline=baseline)
    by_model = by_model[by_model.model.isin(names or by_model.model)].sort_values("group", kind="stable")
    first = by_lead[(by_lead.model == (names or ["published"])[0]) & by_lead.group.isin(sums.group[:1])]
    terminal.show(
        marked(f"Skill is against {baseline}.", simulated=sample),
        terminal.frame(by_model),
        "",
        terminal.frame(first),
    )
    if out:
        terminal.show(f"Forecasts: {out}")


@app.command()
def reproduce(
    paper: Annotated[str, typer.Argument(help="warning, century, cities, tournament or grid.")],
    out: Annotated[Path | None, typer.Option(metavar="DIR", help="By default, reproduce-PAPER.")] = None,
    draws: Annotated[
        int, typer.Option(min=1, help="The tournament's candidates for each algorithm and preparation.")
    ] = 20,
    sample: Sample = False,
    folder: From = None,
    home: Home = None,
    config: Config = None,
) -> None:
    """Write a paper's tables and figures from our data, beside its own."""
    from climops.papers import reproduce

    study = reproduce(
        _settings(config, home), paper, out or f"reproduce-{paper}", sample=sample, folder=folder, draws=draws
    )
    terminal.show(*terminal.study(study))


@app.command("what-if")
def what_if(
    coal: Rates = "",
    oil: Rates = "",
    gas: Rates = "",
    co2: Annotated[str, typer.Option(metavar="PERCENT", help="In place of the fuels', the growth of their CO2.")] = "",
    net_zero: Annotated[int | None, typer.Option(metavar="YEAR", help="In place of either, when it is zero.")] = None,
    until: Annotated[int | None, typer.Option(metavar="YEAR", help="The last year, up to 2100.")] = None,
    series: Annotated[str, typer.Option(help="World, a country's ISO-3 code, or a group.")] = "World",
    others: Annotated[str, typer.Option(metavar="SSP", help="What other gases and land use follow.")] = "ssp245",
    out: Annotated[Path | None, typer.Option(metavar="FILE", help="Also write a CSV file.")] = None,
    page: Annotated[Path | None, typer.Option(metavar="FILE", help="Also write an HTML page.")] = None,
    sample: Sample = False,
    folder: From = None,
    home: Home = None,
    config: Config = None,
) -> None:
    """The levels, emissions and warming that given growth would bring. It alerts no one."""
    from climops.core.csv_files import write_csv
    from climops.jobs.what_if import what_if

    rows = what_if(
        _settings(config, home),
        {fuel: _fractions(text) for fuel, text in {"coal": coal, "oil": oil, "gas": gas}.items() if text},
        co2=_fractions(co2) if co2 else None,
        net_zero=net_zero,
        until=until,
        series=series,
        others=others.lower(),
        page=page,
        sample=sample,
        folder=folder,
    )
    terminal.show(*terminal.what_if(rows))
    if out:
        write_csv(rows, out)


@app.command()
def history(
    product: Annotated[str | None, typer.Argument(help="Follow one of its figures, in place of the list.")] = None,
    series: Annotated[str | None, typer.Option(help="A country's code, a city or a region.")] = None,
    variable: Annotated[str | None, typer.Option(help="Such as tmax or hot_days.")] = None,
    year: Annotated[int | None, typer.Option(help="By default the decade's first.")] = None,
    out: Annotated[Path | None, typer.Option(metavar="FILE", help="Also write a CSV file.")] = None,
    sample: Sample = False,
    home: Home = None,
    config: Config = None,
) -> None:
    """List the outlooks and alerts so far, or follow one figure through them."""
    from climops.core.csv_files import write_csv
    from climops.jobs.history import listing, through_time

    settings = _settings(config, home)
    if product:
        rows = through_time(settings, product.lower(), series=series, variable=variable, year=year, sample=sample)
    elif series or variable or year:
        raise ClimopsError("To follow a figure, name its product: climops history cities --series Lisbon.")
    else:
        rows = listing(settings, sample=sample)
    terminal.show(terminal.frame(rows))
    if out:
        write_csv(rows, out)


@app.command()
def diff(
    old: Annotated[str, typer.Argument(help="An outlook's id, number or date.")] = "previous",
    new: Annotated[str, typer.Argument(help="Likewise.")] = "latest",
    sample: Sample = False,
    home: Home = None,
    config: Config = None,
) -> None:
    """Show what changed between two outlooks."""
    from climops.jobs.diff import diff

    terminal.show(*diff(_settings(config, home), old, new, sample=sample))


@app.command()
def status(
    as_json: Annotated[bool, typer.Option("--json", help="Print JSON.")] = False,
    sample: Sample = False,
    home: Home = None,
    config: Config = None,
) -> None:
    """Show the latest outlook, each source's state, and unsent alerts."""
    from climops.jobs.status import inspect

    state = inspect(_settings(config, home), sample=sample)
    if as_json:
        terminal.show(json.dumps(state.as_json(), indent=1))
    else:
        terminal.show(*terminal.status(state))


@app.command()
def accept(
    source: str,
    what: Annotated[
        str, typer.Argument(help="A held-back period such as 2022, `all`, or `release` for the quarantined release.")
    ],
    reason: Reason,
    series: Series = None,
    home: Home = None,
    config: Config = None,
) -> None:
    """Use data that was held back or quarantined, as it is now."""
    from climops.jobs.accept import accept

    terminal.show(accept(_settings(config, home), source, what, reason, series=series))


@app.command()
def revoke(
    source: str,
    what: Annotated[str, typer.Argument(help="What was accepted: a period, or `all`.")],
    reason: Reason,
    series: Series = None,
    home: Home = None,
    config: Config = None,
) -> None:
    """Take back an acceptance of values."""
    from climops.jobs.accept import revoke

    terminal.show(revoke(_settings(config, home), source, what, reason, series=series))


@app.command()
def recover(sample: Sample = False, home: Home = None, config: Config = None) -> None:
    """Restore a catalogue that is lost or damaged. Nothing is deleted."""
    from climops.jobs.recover import recover

    terminal.show(recover(_settings(config, home), sample=sample))


@app.command("adopt-scale")
def adopt_scale(
    bounds: Annotated[
        tuple[float, float] | None, typer.Option(metavar="LOW HIGH", help="Fractions. By default, the last retrain's.")
    ] = None,
    sample: Sample = False,
    home: Home = None,
    config: Config = None,
) -> None:
    """Change the boundaries of the warning levels. No rise alert comes of it."""
    from climops.jobs.operate import adopt_scale

    scale = adopt_scale(_settings(config, home), bounds, sample=sample)
    terminal.show(
        f"Scale {scale.version} is in force from the next run: level 1 up to {scale.low:.3%}, level 3 above "
        f"{scale.high:.3%}."
    )


@app.command()
def rebuild(
    outlook: Annotated[str, typer.Argument(help="A folder name under outlooks/, or `latest`.")],
    out: Annotated[Path, typer.Option(metavar="DIR", help="A new folder.")],
    sample: Sample = False,
    home: Home = None,
    config: Config = None,
) -> None:
    """Make a kept outlook again from its stored releases, and compare."""
    from climops.jobs.operate import rebuild

    verdicts = rebuild(_settings(config, home), outlook, out, sample=sample)
    terminal.show(TextTable(["File", "Rebuilt"], list(verdicts.items())))


@alerts.command("test")
def alerts_test(home: Home = None, config: Config = None) -> None:
    """Send a test message to every channel."""
    from climops.alerts import delivery

    results = delivery.test(_settings(config, home))
    terminal.show(*(f"{channel}: {'delivered' if arrived else 'FAILED'}" for channel, arrived in results.items()))
    raise typer.Exit(0 if all(results.values()) else 1)


def main() -> None:
    if sys.platform == "win32":
        sys.exit("climops does not run on Windows itself. Install it within WSL.")
    gc.set_threshold(100_000)  # collecting every few hundred objects slows the large imports
    progress.log.setLevel(logging.INFO)
    progress.log.addHandler(terminal.ProgressLines())
    progress.log.propagate = False
    try:
        app()
    except (ClimopsError, OSError, sqlite3.Error) as error:
        progress.console.print(terminal.printable(f"Error: {error}"))
        sys.exit(1)
    finally:
        gc.freeze()  # the last collections, over every imported module, would take a second
