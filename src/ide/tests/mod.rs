mod libraries;
mod reference;
