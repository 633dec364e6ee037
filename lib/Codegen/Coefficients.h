//===- Coefficients.h - Polynomials of the inline maths functions ---------===//
//
// Written by utils/generate_coefficients.py; do not edit. The constant term
// comes first. Errors are those of the fit, before any rounding in evaluation.
//
//===----------------------------------------------------------------------===//

#ifndef MGB_LIB_CODEGEN_COEFFICIENTS_H
#define MGB_LIB_CODEGEN_COEFFICIENTS_H

namespace mlir::mgb {
// clang-format off

/// ln 2 = high + low; high times 8-bit integers is exact.
inline constexpr double kLn2HighF32 = 0x1.62e4000000000p-1;
inline constexpr double kLn2LowF32 = 0x1.7f7d1c0000000p-20;

/// ln 2 = high + low; high times 11-bit integers is exact.
inline constexpr double kLn2HighF64 = 0x1.62e42fefa3800p-1;
inline constexpr double kLn2LowF64 = 0x1.ef35793c76730p-45;

/// exp(r) = 1 + r P(r); 1.07 ulp.
inline constexpr double kExpShortF32[] = {
    0x1.ffffee0000000p-1,
    0x1.fffdc20000000p-2,
    0x1.555d3c0000000p-3,
    0x1.573b980000000p-5,
    0x1.0ec0040000000p-7,
};

/// exp(r) = 1 + r P(r); 0.04 ulp.
inline constexpr double kExpF32[] = {
    0x1.0000000000000p+0,
    0x1.fffffa0000000p-2,
    0x1.5554920000000p-3,
    0x1.555a020000000p-5,
    0x1.12399a0000000p-7,
    0x1.6978b40000000p-10,
};

/// exp(r) = 1 + r + r^2 P(r); 0.03 ulp.
inline constexpr double kExpF64[] = {
    0x1.000000000000ap-1,
    0x1.555555555550bp-3,
    0x1.555555555078dp-5,
    0x1.1111111124ab9p-7,
    0x1.6c16c1843f3f8p-10,
    0x1.a01a0137002f0p-13,
    0x1.a01999f7a2d55p-16,
    0x1.71df0ed64f189p-19,
    0x1.28ad75e13db41p-22,
    0x1.ad9cae49a4c7cp-26,
};

/// log(1 + f) = f + f^2 P(f); 0.51 ulp.
inline constexpr double kLogF32[] = {
    -0x1.fffffa0000000p-2,
    0x1.5556f20000000p-2,
    -0x1.0004ac0000000p-2,
    0x1.98d3120000000p-3,
    -0x1.535adc0000000p-3,
    0x1.3180f20000000p-3,
    -0x1.2511fe0000000p-3,
    0x1.65f99c0000000p-4,
};

/// 2 atanh(s) = 2 s + s^3 P(s^2); 0.01 ulp.
inline constexpr double kLogF64[] = {
    0x1.5555555555592p-1,
    0x1.999999997ff1ep-2,
    0x1.24924941e1731p-2,
    0x1.c71c5213b0d4ep-3,
    0x1.74663d2f2b165p-3,
    0x1.39a1dea2575ffp-3,
    0x1.2f0444ad4b689p-3,
};

/// tanh(r) = r + r^3 P(r^2); 0.22 ulp.
inline constexpr double kTanhF32[] = {
    -0x1.5555000000000p-2,
    0x1.10fcea0000000p-3,
    -0x1.b6f97a0000000p-5,
    0x1.4a66f60000000p-6,
    -0x1.5556220000000p-8,
};

/// 8 (1 - erfc(a)^(1/8)) = a + a P(a); 0.13 ulp.
inline constexpr double kErfF32[] = {
    0x1.06eba80000000p-3,
    0x1.1d34b60000000p-1,
    0x1.11d4a40000000p-6,
    -0x1.afda560000000p-5,
    -0x1.866b000000000p-10,
    0x1.0cc62c0000000p-8,
    -0x1.7488ee0000000p-11,
    0x1.41c64e0000000p-15,
};

/// (1 + 2 a) exp(a^2) erfc(a) = 1 + q P(q - 1/2), q = a / (a + 2); 0.29 ulp.
inline constexpr double kErfcF32[] = {
    0x1.1ba03a0000000p-1,
    -0x1.7a9db60000000p+0,
    0x1.a133240000000p+0,
    -0x1.44def00000000p-1,
    -0x1.dcb8700000000p-2,
    0x1.a990d00000000p-2,
    0x1.18f7f60000000p-2,
    -0x1.b54f800000000p-3,
    -0x1.a679880000000p-3,
};

/// erfinv(x) = x + x P(w - 2), w = -log(1 - x^2); 0.10 ulp.
inline constexpr double kErfinvCentreF32[] = {
    0x1.8244b40000000p-2,
    0x1.ff86640000000p-3,
    -0x1.01f6a40000000p-9,
    -0x1.bb92360000000p-10,
    0x1.c4bac00000000p-13,
    0x1.fa2d9e0000000p-18,
    -0x1.44a3400000000p-18,
    0x1.5aeff60000000p-22,
    0x1.fbc96c0000000p-25,
    -0x1.93bd8e0000000p-27,
    0x1.59497c0000000p-31,
};

/// erfinv(x) = x + x P(w - 2), w = -log(1 - x^2); 0.11 ulp.
inline constexpr double kErfinvCentreF64[] = {
    0x1.8244b4540a1adp-2,
    0x1.ff8666bb1460ep-3,
    -0x1.01f7f04aa4081p-9,
    -0x1.bb9627a1f145bp-10,
    0x1.c4dab7c5f8eb7p-13,
    0x1.fcca0b2ebd82fp-18,
    -0x1.471ec4d64b635p-18,
    0x1.5450989434f3bp-22,
    0x1.289ea20a95a1ap-24,
    -0x1.bb1ac71b62eb5p-27,
    -0x1.19d5db766dd96p-32,
    0x1.4329b5ff14ad5p-32,
    -0x1.759108f033876p-36,
    -0x1.309a84f2c9a4dp-38,
    0x1.dbe292eb0a200p-41,
    0x1.271a10c03798ap-46,
    -0x1.61d352bbcbeb6p-46,
    0x1.a07f02cafcd1ap-50,
    0x1.42d358f00ac86p-52,
    -0x1.041503d4f57c3p-54,
    0x1.a07ae58375621p-62,
    0x1.0d499871a2094p-60,
    -0x1.00e8972161e9ap-63,
    0x1.45af81be56bbcp-68,
};

/// erfinv(x) = w^(1/2) + P(w^(-1/4) - 7/16); 0.45 ulp.
inline constexpr double kErfinvTailF32[] = {
    -0x1.2eacd20000000p-3,
    -0x1.f355d40000000p-3,
    0x1.5f5ba80000000p-1,
    0x1.32354e0000000p-1,
    -0x1.d4e1be0000000p-1,
    0x1.523ab60000000p-4,
    -0x1.f1cdb60000000p-2,
    -0x1.2351040000000p+4,
    0x1.3bb1ee0000000p+3,
};

/// erfinv(x) = w^(1/2) + P(w^(-1/4) - 7/16); 0.30 ulp.
inline constexpr double kErfinvTailF64[] = {
    -0x1.2eacc7dcd86b8p-3,
    -0x1.f359364a0c134p-3,
    0x1.5f503d279642cp-1,
    0x1.34039bb2b78a8p-1,
    -0x1.cebef0f9fd459p-1,
    -0x1.9af94ae798bafp-2,
    -0x1.2a38758598a53p-1,
    0x1.05dbd52163302p+1,
    -0x1.4ccc31027552cp+1,
    -0x1.8f674f59b4742p+5,
    -0x1.36231c47380ecp+9,
    -0x1.631532477226bp+12,
    -0x1.febb0ab989f20p+14,
    -0x1.4db658feee650p+11,
    0x1.e34703829fdbcp+20,
    0x1.d7e8af84c620cp+23,
    -0x1.a5499db0a1e04p+23,
    -0x1.a0416ad990e44p+29,
    -0x1.4e9cca73e09acp+31,
    0x1.b5f951d163277p+34,
    0x1.5b78bef50a4dap+37,
    -0x1.40c423372fcd5p+39,
    -0x1.aa0ede0379985p+42,
    0x1.30128e2a318edp+43,
    0x1.7e91d102802bap+47,
    -0x1.2b267e96b4e16p+45,
    -0x1.07340ad587737p+52,
    -0x1.47d19fce8b385p+51,
    0x1.1577ccbfc6f0ap+56,
    0x1.556f909c66d4ap+56,
    -0x1.b628a2095e4f1p+59,
    -0x1.7863163f0c14ep+60,
    0x1.f0210f5d4a9a0p+62,
    0x1.08dfb462fa388p+64,
    -0x1.756f71a484889p+65,
    -0x1.d6aa634f2a87fp+66,
    0x1.435ee9cca046fp+67,
    0x1.d83ec95c1387fp+68,
    -0x1.c21452304e3e1p+67,
    -0x1.8497365c14486p+69,
};

// clang-format on
} // namespace mlir::mgb

#endif // MGB_LIB_CODEGEN_COEFFICIENTS_H
