"""The models that each library can build offline: a name, and a maker of the model and inputs."""

import contextlib
import importlib
import inspect
import re

import numpy as np

import paddle

SMALL_TRANSFORMER = {
    **dict.fromkeys(("hidden_size", "d_model", "n_embd", "embedding_size"), 64),
    **dict.fromkeys(("intermediate_size", "d_ff", "encoder_ffn_dim", "decoder_ffn_dim"), 128),
    **dict.fromkeys(("num_hidden_layers", "num_layers", "n_layer"), 2),
    **dict.fromkeys(("encoder_layers", "decoder_layers", "num_decoder_layers"), 2),
    **dict.fromkeys(("num_attention_heads", "n_head", "num_heads", "num_key_value_heads"), 4),
    **dict.fromkeys(("encoder_attention_heads", "decoder_attention_heads"), 4),
}


def images(size, count=1):
    return paddle.to_tensor(np.random.default_rng(0).normal(size=(count, 3, size, size)), "float32")


def paddleclas():
    backbones = importlib.import_module("paddleclas.ppcls.arch.backbone")
    for name, make in vars(backbones).items():
        if inspect.isfunction(make) and "pretrained" in inspect.signature(make).parameters:
            size = int((re.findall(r"_(256|336|384|448)(?:_|$)", name) or [224])[0])
            yield name, lambda make=make, size=size: (make(pretrained=False), [images(size)])


def paddleseg():
    from paddleseg.cvlibs import manager

    backbones = manager.BACKBONES.components_dict
    for name, make in backbones.items():
        yield f"backbone.{name}", lambda make=make: (make(), [images(128)])

    def build(name, make):
        taken = inspect.signature(make.__init__).parameters
        options = {"num_classes": 3} if "num_classes" in taken else {}
        if "backbone" in taken:
            is_light = name in ("PPLiteSeg", "STDCSeg")
            options["backbone"] = backbones["STDC1" if is_light else "ResNet18_vd"]()
        return make(**options), [images(128)]

    for name, make in manager.MODELS.components_dict.items():
        yield name, lambda name=name, make=make: build(name, make)


def ppdet():
    backbones = importlib.import_module("ppdet.modeling.backbones")
    for name, make in vars(backbones).items():
        if inspect.isclass(make) and hasattr(make, "out_shape"):
            yield name, lambda make=make: (make(), [{"image": images(128)}])

    def whole(architecture, **parts):
        from ppdet.core.workspace import create, merge_config

        merge_config({"num_classes": 3, **parts})
        size = paddle.full([1, 2], 128.0)
        inputs = {"image": images(128), "im_shape": size, "scale_factor": paddle.ones([1, 2])}
        return create(architecture), [inputs]

    anchors = [[10, 13], [16, 30], [33, 23], [30, 61], [62, 45], [59, 119], [116, 90], [156, 198]]
    yolo = {
        "YOLOv3": {"backbone": "MobileNetV3", "post_process": "BBoxPostProcess"}
        | {"neck": "YOLOv3FPN", "yolo_head": "YOLOv3Head"},
        "MobileNetV3": {"feature_maps": [7, 13, 16]},
        "YOLOv3Head": {"anchors": [*anchors, [373, 326]]},
        "BBoxPostProcess": {"decode": {"name": "YOLOBox"}, "nms": {"name": "MultiClassNMS"}},
    }
    yield "YOLOv3", lambda: whole("YOLOv3", **yolo)


def paddlenlp():
    transformers = importlib.import_module("paddlenlp.transformers")

    def shrink(config):
        for part in vars(config).values():
            if isinstance(part, transformers.PretrainedConfig):
                shrink(part)
        for key, value in SMALL_TRANSFORMER.items():
            if getattr(config, key, None) is not None:
                with contextlib.suppress(AttributeError, NotImplementedError):
                    setattr(config, key, value)

    def build(make):
        shrink(config := make.config_class())
        return make(config), [paddle.to_tensor([[5, 9, 23, 41, 8, 17, 30, 6]])]

    for name, make in vars(transformers).items():
        is_model = inspect.isclass(make) and getattr(make, "config_class", None)
        if is_model and re.search(r"(?<![Tt]rained)Model$|ForCausalLM$", name):
            yield name, lambda make=make: build(make)


LIBRARIES = {each.__name__: each for each in (paddleclas, paddleseg, ppdet, paddlenlp)}
