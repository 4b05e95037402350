# IPython runs this file at startup, so `%%canal` needs no `%load_ext canal`.
# The lazy registration imports nothing until a cell uses the magic.
get_ipython().magics_manager.register_lazy("canal", "canal")  # type: ignore[name-defined]  # noqa: F821
