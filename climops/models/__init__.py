"""The registry of models. Priors are chosen by eye: ours start ahead, and errors move the weights from there."""

from climops.models.base import Model
from climops.models.baselines import classical, plain
from climops.models.ours import forced, pooled, scaled, seasonal
from climops.models.papers import bilstm, bilstm_svm_rf, deforestation, grid_networks, sarima, tournament

BASELINE = {"global": 0.02, "cities": 0.02}

MODELS = {
    model.name: model
    for model in (
        Model("forced", "Regression on CO2, El Niño and eruptions", {"global": 1}, forced.forced, needs=("co2",)),
        Model("forced-drift", "The same, on a wandering level", {"global": 1}, forced.forced_drift, needs=("co2",)),
        Model("scaled", "Scaled to global warming, pooled across cities", {"cities": 1}, scaled.scaled),
        Model("pooled", "Heavy-tailed growth, pooled across countries", {"warning": 1}, pooled.pooled),
        Model("trend", "The line through the last 30 years", {"global": 0.1, "cities": 0.1}, plain.trend),
        Model("normal", "The mean of the last 30 years", BASELINE, plain.normal),
        Model("drift", "The last value plus the mean change", BASELINE, plain.drift),
        Model("persistence", "The last value", BASELINE | {"warning": 0.02}, plain.persistence),
        Model("climatology", "The distribution of all past years", {"warning": 0.1, "grid": 0.02}, plain.climatology),
        Model("lim", "Warming, El Niño and a linear inverse model of patterns", {"grid": 1}, seasonal.lim),
        Model("damped", "Warming and damped persistence", {"grid": 0.3}, seasonal.damped),
        grid_networks.CONVLSTM,
        grid_networks.CONVLSTM_ANOMALY,
        bilstm_svm_rf.MODEL,
        deforestation.MODEL,
        tournament.MODEL,
        bilstm.MODEL,
        sarima.MODEL,
        classical.ARIMA,
        classical.ETS,
        classical.THETA,
    )
}
