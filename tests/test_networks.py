"""Our networks are Keras' networks, only faster."""

import numpy as np
import pytest

from climops.models.papers.networks import batched, convlstm, trainer

RNG = np.random.default_rng(0)
START = trainer.NetworkFit({"x": np.float32(0)})


def keras_fit(layers, weights, x, y, epochs):
    keras = trainer.tensorflow().keras
    model = keras.Sequential([keras.Input(x.shape[1:]), *layers(keras.layers)])
    model.set_weights(weights)
    model.compile(keras.optimizers.Adam(0.01), "mse")
    for _ in range(epochs):
        model.train_on_batch(x, y)
    return np.asarray(model(x))[:, 0]


def test_batched_networks_are_independent_and_equal_separate_keras_fits():
    net, (x, y) = batched.OneStepLstm(8, 6), (RNG.normal(size=(12, 3)), RNG.normal(size=12))
    other = RNG.normal(size=(20, 3)), 50 * RNG.normal(size=20)
    alone = batched.fit([net], [(x, y)], epochs=20, rate=0.01)(x[None])[0]
    together = batched.fit([net], [other, (x, y)], epochs=20, rate=0.01)(np.array([x, x]))[1]
    w = net.initial(np.random.default_rng(0), 3)
    start = [w["kernel"], np.ones((8, 32)), w["bias"][0], w["hidden"], w["hidden_bias"][0], w["out"], w["out_bias"][0]]
    plain = keras_fit(lambda k: [k.LSTM(8), k.Dense(6, "relu"), k.Dense(1)], start, x[:, None], y, 20)
    np.testing.assert_allclose(together, alone, atol=1e-5)
    np.testing.assert_allclose(together, plain, atol=1e-3)


def test_the_bilstm_equals_keras_and_its_spare_units_stay_dead():
    net, (x, y) = batched.BiLstm((4, 3), alive=(3, 2)), (RNG.normal(size=(10, 3)), RNG.normal(size=10))
    w, start, fed = net.initial(np.random.default_rng(0), 3), [], np.array([True])
    for layer, (units, alive) in enumerate(zip(net.widths, net.alive, strict=True)):
        live = np.arange(units) < alive
        for kernel, bias in zip(
            w[f"kernel{layer}"][..., np.tile(live, 4)], w[f"bias{layer}"][..., np.tile(live, 4)], strict=True
        ):
            start += [kernel[: len(fed)][fed], kernel[len(fed) :][live], bias[0]]
        fed = np.tile(live, 2)

    def layers(k):
        return [k.Bidirectional(k.LSTM(3, return_sequences=True)), k.Bidirectional(k.LSTM(2)), k.Dense(1)]

    plain = keras_fit(layers, [*start, w["out"][fed], w["out_bias"][0]], x[..., None], y, 10)
    np.testing.assert_allclose(batched.fit([net], [(x, y)], epochs=10, rate=0.01)(x[None])[0], plain, atol=1e-3)


@pytest.mark.parametrize("network", [convlstm.Network(), convlstm.Network(anomalies=True, wraps=True)])
def test_the_convlstm_applies_as_it_trains(network):
    weights, frames = convlstm.initial(), RNG.normal(size=(24, 4, 6))
    trained_way = network.unrolled(weights, network.scaled(frames)[None])[0]
    np.testing.assert_allclose(network.scaled(network.rollout(weights, frames, 12)), trained_way, atol=1e-5)
    assert sum(each.size for each in weights.values()) == 10_033
    turned = network.rollout(weights, np.roll(frames, 2, axis=2), 1)
    assert np.allclose(np.roll(network.rollout(weights, frames, 1), 2, axis=2), turned, atol=1e-6) == network.wraps


def test_the_convlstm_is_keras_layer():
    keras, weights, frames = trainer.tensorflow().keras, convlstm.initial(), RNG.normal(size=(24, 4, 6))
    dense = [keras.layers.Dense(units, keras.layers.LeakyReLU()) for units in convlstm.DENSE]
    model = keras.Sequential([keras.Input((24, 4, 6, 1)), keras.layers.ConvLSTM2D(16, 3, padding="same"), *dense])
    model.set_weights([weights["kernel"][:, :, :1], weights["kernel"][:, :, 1:], *list(weights.values())[1:]])
    network = convlstm.Network()
    expected = model(network.scaled(frames)[None, ..., None])[..., 0]
    np.testing.assert_allclose(network.scaled(network.rollout(weights, frames, 1)), expected, atol=1e-5)


def test_dropout_masks_each_gate_on_its_own():
    weights, inputs = convlstm.initial(), RNG.random((1, 24, 4, 6), "float32")
    dropped = convlstm.Network().unrolled(weights, inputs, convlstm.KEEP_ALL * np.float32([1, 1, 0, 1]))
    weights["kernel"][:, :, 0, 32:48] = 0  # from the input to the third gate
    np.testing.assert_allclose(dropped, convlstm.Network().unrolled(weights, inputs), atol=1e-6)


def test_training_pauses_at_its_deadline_resumes_slows_and_stops_early():
    def train(start, deadline):
        plan = trainer.Plan("SGD", 0.05, 100, lambda epoch: [()], lambda w: abs(float(w["x"]) - 0.4), deadline)
        return trainer.train(start, lambda w: (w["x"] - 1) ** 2, plan)

    paused = train(START, 0)
    assert not paused.finished and len(paused.log) == 1
    done = train(paused, np.inf)
    assert done.finished and len(done.log) == 15 and done.log[-1].rate < 0.05
    assert done.weights["x"] == pytest.approx(1 - 0.9**5)


def test_where_training_is_paused_and_stored_does_not_change_its_result():
    def train(start, deadline):
        plan = trainer.Plan("RMSprop", 0.1, 100, lambda epoch: [()], lambda w: abs(float(w["x"]) - 0.9), deadline)
        return trainer.train(start, lambda w: (w["x"] - 1) ** 2, plan)

    whole, parts = train(START, np.inf), train(START, 0)
    while not parts.finished:
        parts = train(trainer.NetworkFit.from_arrays(parts.to_arrays()), 0)
    np.testing.assert_array_equal(np.array(parts.log)[:, 1:], np.array(whole.log)[:, 1:])
    assert parts.weights == whole.weights
