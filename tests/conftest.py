import gc
import os

os.environ |= {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1", "DO_NOT_TRACK": "1", "CDSAPI_RC": os.devnull}
for variable in [
    name for name in os.environ if name.startswith(("CLIMOPS_", "CDSAPI_KEY", "CDSAPI_URL", "PREFECT_API"))
]:
    del os.environ[variable]

import shutil  # noqa: E402
import socket  # noqa: E402
from contextlib import closing  # noqa: E402
from datetime import date  # noqa: E402
from functools import partial  # noqa: E402
from pathlib import Path  # noqa: E402

import hypothesis  # noqa: E402
import jinja2  # noqa: E402
import pytest  # noqa: E402

pytest.register_assert_rewrite("tests.years.operation")

from climops import sample  # noqa: E402
from climops.core.hashing import file_hash  # noqa: E402
from climops.jobs import ingest  # noqa: E402
from climops.jobs.run import run  # noqa: E402
from climops.products import PRODUCTS  # noqa: E402
from climops.sources.providers import fair  # noqa: E402
from climops.sources.providers.fair.calibration import Calibration  # noqa: E402
from climops.sources.validation import gate  # noqa: E402
from climops.store.home import Home  # noqa: E402
from tests.helpers import TODAY, changed, read, settings_for  # noqa: E402
from tests.providers import Providers  # noqa: E402
from tests.providers.fixtures import live, pull  # noqa: E402, F401
from tests.providers.web import Receiver  # noqa: E402

gc.set_threshold(100_000)  # with TensorFlow loaded, frequent collections cost a twentieth of the time
hypothesis.settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=40, database=None)
hypothesis.settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def loopback_only(monkeypatch):
    resolve = socket.getaddrinfo

    def guarded(host, *args, **kwargs):
        if host not in ("127.0.0.1", "localhost", b"127.0.0.1", None):
            pytest.fail(f"a test reached for {host}")
        return resolve(host, *args, **kwargs)

    monkeypatch.setattr(socket, "getaddrinfo", guarded)


@pytest.fixture(scope="session", autouse=True)
def templates_compiled_once(tmp_path_factory):
    """Data Docs compile their templates for every release, which is a third of a small run."""
    from great_expectations.render.view import view

    cache = jinja2.FileSystemBytecodeCache(str(tmp_path_factory.mktemp("templates")))
    view.Environment = partial(view.Environment, bytecode_cache=cache)


@pytest.fixture(scope="session", autouse=True)
def short_hindcasts():
    """Most of a small run is its hindcast, so that starts late. This gives back what the specs really say."""
    specs = [vars(product.spec) for product in PRODUCTS.values() if product.models]
    real = [dict(spec) for spec in specs]
    for spec in specs:
        spec.update(first_year=2008, scored_from=2008)
    return list(zip(specs, real, strict=True))


@pytest.fixture(scope="module")
def whole_hindcasts(short_hindcasts):
    with pytest.MonkeyPatch.context() as patch:
        for spec, real in short_hindcasts:
            for name, value in real.items():
                patch.setitem(spec, name, value)
        yield


@pytest.fixture(scope="session", autouse=True)
def each_batch_judged_once():
    """Great Expectations takes half a second over a release, and most tests have the same ones."""
    judge, verdicts = gate._failed_rules, {}

    def remembering(source, batch, *others):
        key = source.name, batch.to_csv()
        if key not in verdicts:
            verdicts[key] = judge(source, batch, *others)
        return verdicts[key]

    gate._failed_rules = remembering
    return verdicts


@pytest.fixture(scope="session")
def shared():
    folder = Path(__file__).parents[2] / "shared" / "data"
    if not folder.is_dir():
        pytest.skip("the real data is not beside the checkout")
    return folder


@pytest.fixture(scope="session")
def world(tmp_path_factory):
    """The simulated world as of `TODAY`, as a `--from` folder. Do not edit it."""
    sample.write(folder := tmp_path_factory.mktemp("world"), TODAY, settings_for(folder))
    return folder


@pytest.fixture(scope="session")
def world_now(tmp_path_factory):
    sample.write(folder := tmp_path_factory.mktemp("now"), date.today(), settings_for(folder))
    return folder


@pytest.fixture(scope="session")
def calibration(world):
    """FaIR's, simulated."""
    return Calibration.from_table(read("fair", *(world / "fair").iterdir()))


@pytest.fixture
def folder(world, tmp_path):
    return Path(shutil.copytree(world, tmp_path / "inputs"))


@pytest.fixture
def receiver():
    with closing(Receiver()) as server:
        yield server


@pytest.fixture
def providers(world_now, monkeypatch):
    monkeypatch.setattr(fair, "SHA256", {path.name: file_hash(path) for path in (world_now / "fair").iterdir()})
    with closing(Providers(world_now)) as server:
        yield server


@pytest.fixture
def settings(tmp_path, receiver):
    return settings_for(tmp_path / "home", alert_urls=[receiver.channel])


@pytest.fixture
def update(settings, folder):
    """Takes one source from `folder` into the home."""
    home = Home(settings.home, simulated=False)
    return lambda source, day=TODAY: ingest.update(home, settings, source, folder, day)


@pytest.fixture(scope="session")
def first_home(world, tmp_path_factory):
    """A home with one outlook of the warning product. Do not edit it."""
    settings = settings_for(tmp_path_factory.mktemp("first") / "home")
    run(settings, folder=world, only=["warning"], as_of=TODAY)
    return settings.home


@pytest.fixture
def cycle(settings, folder, first_home):
    """Runs the warning product, with some settings changed. The first outlook is already out."""

    def once(**more):
        return run(changed(settings, **more), folder=folder, only=["warning"], as_of=TODAY)

    shutil.copytree(first_home, settings.home, symlinks=True)
    once()  # nothing is new, but the home learns of its channel
    return once
