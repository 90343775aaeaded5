// Names a zone after a C++ function.
#pragma once

// For free(): "A::update" for "virtual void A::update(int) const", from gcc or clang. Template
// arguments stay. A lambda, an operator and a signature that was cut short stay as they are.
char *signature_shorten(const char *signature);
