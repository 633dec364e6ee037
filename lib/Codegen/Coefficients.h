//===- Coefficients.h - Numbers of the inline maths functions -------------===//
//
// Written by utils/generate_coefficients.py; do not edit. The constant term
// comes first. Errors are those of the fit, before any rounding in evaluation.
//
//===----------------------------------------------------------------------===//

#ifndef MGB_LIB_CODEGEN_COEFFICIENTS_H
#define MGB_LIB_CODEGEN_COEFFICIENTS_H

#include "Avx512.h"

namespace mlir::mgb {
// clang-format off

/// ln 2, as a sum.
inline constexpr double kLn2F32[] = {
    0x1.62e43p-1, -0x1.05c61p-29,
};

/// ln 2, as a sum.
inline constexpr double kLn2F64[] = {
    0x1.62e42fefa39efp-1, 0x1.abc9e3b39803fp-56,
};

/// log2(e), as a sum.
inline constexpr double kLog2eF32[] = {
    0x1.715476p+0, 0x1.4ae0cp-26,
};

/// log2(e), as a sum.
inline constexpr double kLog2eF64[] = {
    0x1.71547652b82fep+0, 0x1.777d0ffda0d24p-56,
};

/// log10(e), as a sum.
inline constexpr double kLog10eF32[] = {
    0x1.bcb7b2p-2, -0x1.5b235ep-27,
};

/// log10(e), as a sum.
inline constexpr double kLog10eF64[] = {
    0x1.bcb7b1526e50ep-2, 0x1.95355baaafad3p-57,
};

/// log10(2), as a sum.
inline constexpr double kLog10Of2F32[] = {
    0x1.344136p-2, -0x1.ec10cp-27,
};

/// log10(2), as a sum.
inline constexpr double kLog10Of2F64[] = {
    0x1.34413509f79ffp-2, -0x1.9dc1da994fd21p-59,
};

/// 1 / 3, as a sum.
inline constexpr double kThirdF32[] = {
    0x1.555556p-2, -0x1.555556p-27,
};

/// 1 / 3, as a sum.
inline constexpr double kThirdF64[] = {
    0x1.5555555555555p-2, 0x1.5555555555555p-56,
};

/// pi / 2, as a sum.
inline constexpr double kHalfPiF32[] = {
    0x1.921fb6p+0, -0x1.777a5cp-25,
};

/// pi / 2, as a sum.
inline constexpr double kHalfPiF64[] = {
    0x1.921fb54442d18p+0, 0x1.1a62633145c07p-54,
};

/// ln 2, as a sum of parts with (8, 0) bits to spare.
inline constexpr double kShortLn2F32[] = {
    0x1.62e4p-1, 0x1.7f7d1cp-20,
};

/// ln 2, as a sum of parts with (11, 0) bits to spare.
inline constexpr double kShortLn2F64[] = {
    0x1.62e42fefa38p-1, 0x1.ef35793c7673p-45,
};

/// pi, as a sum.
inline constexpr double kHalfTurnF32[] = {
    0x1.921fb6p+1, -0x1.777a5cp-24, -0x1.ee59dap-49,
};

/// pi / 2, as a sum of parts with (0, 12, 0) bits to spare.
inline constexpr double kQuarterTurnF32[] = {
    0x1.921fb6p+0, -0x1.778p-25, 0x1.68c234p-39,
};

/// pi / 2, as a sum of parts with (0, 20, 0) bits to spare.
inline constexpr double kQuarterTurnF64[] = {
    0x1.921fb54442d18p+0, 0x1.1a626331p-54, 0x1.1701b839a252p-88,
};

/// exp(r) = 1 + r P(r); 1.07 ulp.
inline constexpr double kExpShortF32[] = {
    0x1.ffffeep-1, 0x1.fffdc2p-2, 0x1.555d3cp-3, 0x1.573b98p-5, 0x1.0ec004p-7,
};

/// exp(r) = 1 + r P(r); 0.04 ulp.
inline constexpr double kExpF32[] = {
    0x1p+0, 0x1.fffffap-2, 0x1.555492p-3, 0x1.555a02p-5, 0x1.12399ap-7,
    0x1.6978b4p-10,
};

/// exp(r) = 1 + r + r^2 P(r); 0.03 ulp.
inline constexpr double kExpF64[] = {
    0x1.000000000000ap-1, 0x1.555555555550bp-3, 0x1.555555555078dp-5,
    0x1.1111111124ab9p-7, 0x1.6c16c1843f3f8p-10, 0x1.a01a0137002fp-13,
    0x1.a01999f7a2d55p-16, 0x1.71df0ed64f189p-19, 0x1.28ad75e13db41p-22,
    0x1.ad9cae49a4c7cp-26,
};

/// 2^r = 1 + r P(r); 0.05 ulp.
inline constexpr double kExp2F32[] = {
    0x1.62e43p-1, 0x1.ebfbdcp-3, 0x1.c6af7cp-5, 0x1.3b2dep-7, 0x1.5f082ep-10,
    0x1.416b6p-13,
};

/// 2^r = 1 + r kLn2[0] + r P(r); 0.03 ulp.
inline constexpr double kExp2F64[] = {
    0x1.6d23c2e54bc12p-55, 0x1.ebfbdff82c5a4p-3, 0x1.c6b08d7049fe8p-5,
    0x1.3b2ab6fba01a9p-7, 0x1.5d87fe78cd6efp-10, 0x1.4309130ec1273p-13,
    0x1.ffcbfba94bd01p-17, 0x1.62bfc7d08ed8bp-20, 0x1.b5267d92edac5p-24,
    0x1.e61b011327127p-28, 0x1.e79a5dfd63677p-32,
};

/// exp(r) - 1 = r + r^2 / 2 + r^3 P(r); 0.24 ulp.
inline constexpr double kExpm1F32[] = {
    0x1.5554b6p-3, 0x1.5555aap-5, 0x1.1223fep-7, 0x1.6c6618p-10,
};

/// exp(r) - 1 = r + r^2 / 2 + r^3 P(r); 0.00 ulp.
inline constexpr double kExpm1F64[] = {
    0x1.5555555555559p-3, 0x1.5555555555558p-5, 0x1.111111110f6fbp-7,
    0x1.6c16c16c16e48p-10, 0x1.a01a01afa53b6p-13, 0x1.a01a019c9e97cp-16,
    0x1.71ddf91e14c25p-19, 0x1.27e4fbed744f4p-22, 0x1.af5d39ef4f48dp-26,
    0x1.1f3485214ec41p-29,
};

/// tanh(r) = r + r^3 P(r^2); 0.22 ulp.
inline constexpr double kTanhF32[] = {
    -0x1.5555p-2, 0x1.10fceap-3, -0x1.b6f97ap-5, 0x1.4a66f6p-6, -0x1.555622p-8,
};

/// log(1 + f) = f + f^2 P(f); 0.51 ulp.
inline constexpr double kLogF32[] = {
    -0x1.fffffap-2, 0x1.5556f2p-2, -0x1.0004acp-2, 0x1.98d312p-3,
    -0x1.535adcp-3, 0x1.3180f2p-3, -0x1.2511fep-3, 0x1.65f99cp-4,
};

/// 2 atanh(s) = 2 s + s^3 P(s^2); 0.01 ulp.
inline constexpr double kLogF64[] = {
    0x1.5555555555592p-1, 0x1.999999997ff1ep-2, 0x1.24924941e1731p-2,
    0x1.c71c5213b0d4ep-3, 0x1.74663d2f2b165p-3, 0x1.39a1dea2575ffp-3,
    0x1.2f0444ad4b689p-3,
};

/// atanh(s) = s + s^3 / 3 + s^5 P(s^2), in a power of e^128; 0.02 ulp.
inline constexpr double kAtanhF32[] = {
    0x1.999ap-3, 0x1.245278p-3, 0x1.dfa3bap-4,
};

/// atanh(s) = s + s^3 / 3 + s^5 P(s^2), in a power of e^128; 0.01 ulp.
inline constexpr double kAtanhF64[] = {
    0x1.9999999999b2fp-3, 0x1.2492492457ef1p-3, 0x1.c71c722d490cap-4,
    0x1.745ce9eba884cp-4, 0x1.3b1eead22f3dfp-4, 0x1.0f800069ebbc3p-4,
    0x1.0e4207e8c3508p-4,
};

/// sin(r) = r + r^3 P(r^2); 0.13 ulp.
inline constexpr double kSinF32[] = {
    -0x1.55554ap-3, 0x1.110e86p-7, -0x1.9f6138p-13, 0x1.5ce6c8p-19,
};

/// sin(r) = r + r^3 P(r^2); 0.03 ulp.
inline constexpr double kSinF64[] = {
    -0x1.5555555555548p-3, 0x1.111111110f73p-7, -0x1.a01a019be922fp-13,
    0x1.71de35552e1bep-19, -0x1.ae5e4b872c32cp-26, 0x1.5d8b56d1bffd9p-33,
};

/// cos(r) = 1 + r^2 P(r^2); 0.00 ulp.
inline constexpr double kCosF64[] = {
    -0x1p-1, 0x1.555555555554bp-5, -0x1.6c16c16c15015p-10,
    0x1.a01a019c8f25cp-16, -0x1.27e4f7f1920bbp-22, 0x1.1ee9dbcfbc93dp-29,
    -0x1.8fa685040e8c2p-37,
};

/// tan(r) = r + r^3 P(r^2); 0.33 ulp.
inline constexpr double kTanF32[] = {
    0x1.5554d4p-2, 0x1.112ff8p-3, 0x1.b5402p-5, 0x1.926542p-6, 0x1.7d3caap-9,
    0x1.37af74p-7,
};

/// asin(s) = s + s^3 P(s^2); 0.08 ulp.
inline constexpr double kAsinF32[] = {
    0x1.5555c8p-3, 0x1.330204p-4, 0x1.747bb8p-5, 0x1.8c3e5p-6, 0x1.595c6p-5,
};

/// asin(s) = s + s^3 P(s^2); 0.13 ulp.
inline constexpr double kAsinF64[] = {
    0x1.555555555539p-3, 0x1.333333336e835p-4, 0x1.6db6db427797cp-5,
    0x1.f1c72c3a25a8fp-6, 0x1.6e89f41ec437ap-6, 0x1.1c6be3de12c19p-6,
    0x1.c6fd91b8db88bp-7, 0x1.8ec44eb954538p-7, 0x1.abc34012c3848p-8,
    0x1.3ffd5edcfb5d9p-6, -0x1.09e16be0f2932p-6, 0x1.0572803e5726ap-5,
};

/// atan(t) = t + t^3 P(t^2); 0.09 ulp.
inline constexpr double kAtanF32[] = {
    -0x1.555512p-2, 0x1.997b04p-3, -0x1.22497ep-3, 0x1.9ff856p-4, -0x1.a3ca5p-5,
};

/// atan(t) = t + t^3 P(t^2); 0.04 ulp.
inline constexpr double kAtanF64[] = {
    -0x1.5555555555516p-2, 0x1.999999999113ap-3, -0x1.249249215d9fcp-3,
    0x1.c71c7090cce79p-4, -0x1.745cf4c828d3p-4, 0x1.3b113d8db435fp-4,
    -0x1.10f31cf300b56p-4, 0x1.dfe9594fbea9cp-5, -0x1.a397d95525862p-5,
    0x1.56f42eaf22fb2p-5, -0x1.c17a91c6d7675p-6, 0x1.4b7c86125e5dfp-7,
};

/// 8 (1 - erfc(a)^(1/8)) = a + a P(a); 0.13 ulp.
inline constexpr double kErfF32[] = {
    0x1.06eba8p-3, 0x1.1d34b6p-1, 0x1.11d4a4p-6, -0x1.afda56p-5, -0x1.866bp-10,
    0x1.0cc62cp-8, -0x1.7488eep-11, 0x1.41c64ep-15,
};

/// erf(a) = a + a P(a^2); 0.13 ulp.
inline constexpr double kErfF64[] = {
    0x1.06eba8214db68p-3, -0x1.812746b03799dp-2, 0x1.ce2f21a03f8bbp-4,
    -0x1.b82ce311a98b9p-6, 0x1.565bcceedc223p-8, -0x1.c02daeb7251b1p-11,
    0x1.f9a296ae3844dp-14, -0x1.f4c82da7c6329p-17, 0x1.b96b3baa5af73p-20,
    -0x1.5b8b4adfb9667p-23, 0x1.d3d1ba5818226p-27, -0x1.a20b9fdbc7387p-31,
};

/// (1 + 2 a) exp(a^2) erfc(a) = 1 + q P(q - 1/2), q = a / (a + 2); 0.29 ulp.
inline constexpr double kErfcF32[] = {
    0x1.1ba03ap-1, -0x1.7a9db6p+0, 0x1.a13324p+0, -0x1.44defp-1, -0x1.dcb87p-2,
    0x1.a990dp-2, 0x1.18f7f6p-2, -0x1.b54f8p-3, -0x1.a67988p-3,
};

/// (1 + 2 a) exp(a^2) erfc(a) = 1 + q P(q - 1/2), q = a / (a + 2); 0.15 ulp.
inline constexpr double kErfcF64[] = {
    0x1.1ba03889de54ep-1, -0x1.7a9db38f9e6dap+0, 0x1.a133a8600a84ep+0,
    -0x1.44e6292ca0462p-1, -0x1.dd15b0d39a978p-2, 0x1.aba6f99e5ca8cp-2,
    0x1.1ffdbeea91ef7p-2, -0x1.e56ac1715ec81p-3, -0x1.165f7b0af838fp-2,
    0x1.41571c5f6c9ap-4, 0x1.101c517a55d5ep-2, 0x1.6520edad4c024p-4,
    -0x1.7e5a5e21dce83p-3, -0x1.c969e3a4d2551p-3, 0x1.f990b9402d8a2p-9,
    0x1.e1789d1c1eec4p-3, 0x1.c4730b0d22975p-3, -0x1.62dcafd9fa51bp-5,
    -0x1.45055351915d4p-2, -0x1.1711b5d135a27p-2, 0x1.371804d40a837p-3,
    0x1.b81b1afddc3e3p-2, 0x1.f148c58e27a25p-4, -0x1.f505819e8ff75p-3,
    -0x1.3f62a3835417dp-3,
};

/// erfinv(x) = x + x P(w - 2), w = -log(1 - x^2); 0.10 ulp.
inline constexpr double kErfinvCentreF32[] = {
    0x1.8244b4p-2, 0x1.ff8664p-3, -0x1.01f6a4p-9, -0x1.bb9236p-10,
    0x1.c4bacp-13, 0x1.fa2d9ep-18, -0x1.44a34p-18, 0x1.5aeff6p-22,
    0x1.fbc96cp-25, -0x1.93bd8ep-27, 0x1.59497cp-31,
};

/// erfinv(x) = x + x P(w - 2), w = -log(1 - x^2); 0.11 ulp.
inline constexpr double kErfinvCentreF64[] = {
    0x1.8244b4540a1adp-2, 0x1.ff8666bb1460ep-3, -0x1.01f7f04aa4081p-9,
    -0x1.bb9627a1f145bp-10, 0x1.c4dab7c5f8eb7p-13, 0x1.fcca0b2ebd82fp-18,
    -0x1.471ec4d64b635p-18, 0x1.5450989434f3bp-22, 0x1.289ea20a95a1ap-24,
    -0x1.bb1ac71b62eb5p-27, -0x1.19d5db766dd96p-32, 0x1.4329b5ff14ad5p-32,
    -0x1.759108f033876p-36, -0x1.309a84f2c9a4dp-38, 0x1.dbe292eb0a2p-41,
    0x1.271a10c03798ap-46, -0x1.61d352bbcbeb6p-46, 0x1.a07f02cafcd1ap-50,
    0x1.42d358f00ac86p-52, -0x1.041503d4f57c3p-54, 0x1.a07ae58375621p-62,
    0x1.0d499871a2094p-60, -0x1.00e8972161e9ap-63, 0x1.45af81be56bbcp-68,
};

/// erfinv(x) = w^(1/2) + P(w^(-1/4) - 7/16); 0.45 ulp.
inline constexpr double kErfinvTailF32[] = {
    -0x1.2eacd2p-3, -0x1.f355d4p-3, 0x1.5f5ba8p-1, 0x1.32354ep-1,
    -0x1.d4e1bep-1, 0x1.523ab6p-4, -0x1.f1cdb6p-2, -0x1.235104p+4,
    0x1.3bb1eep+3,
};

/// erfinv(x) = w^(1/2) + P(w^(-1/4) - 7/16); 0.30 ulp.
inline constexpr double kErfinvTailF64[] = {
    -0x1.2eacc7dcd86b8p-3, -0x1.f359364a0c134p-3, 0x1.5f503d279642cp-1,
    0x1.34039bb2b78a8p-1, -0x1.cebef0f9fd459p-1, -0x1.9af94ae798bafp-2,
    -0x1.2a38758598a53p-1, 0x1.05dbd52163302p+1, -0x1.4ccc31027552cp+1,
    -0x1.8f674f59b4742p+5, -0x1.36231c47380ecp+9, -0x1.631532477226bp+12,
    -0x1.febb0ab989f2p+14, -0x1.4db658feee65p+11, 0x1.e34703829fdbcp+20,
    0x1.d7e8af84c620cp+23, -0x1.a5499db0a1e04p+23, -0x1.a0416ad990e44p+29,
    -0x1.4e9cca73e09acp+31, 0x1.b5f951d163277p+34, 0x1.5b78bef50a4dap+37,
    -0x1.40c423372fcd5p+39, -0x1.aa0ede0379985p+42, 0x1.30128e2a318edp+43,
    0x1.7e91d102802bap+47, -0x1.2b267e96b4e16p+45, -0x1.07340ad587737p+52,
    -0x1.47d19fce8b385p+51, 0x1.1577ccbfc6f0ap+56, 0x1.556f909c66d4ap+56,
    -0x1.b628a2095e4f1p+59, -0x1.7863163f0c14ep+60, 0x1.f0210f5d4a9ap+62,
    0x1.08dfb462fa388p+64, -0x1.756f71a484889p+65, -0x1.d6aa634f2a87fp+66,
    0x1.435ee9cca046fp+67, 0x1.d83ec95c1387fp+68, -0x1.c21452304e3e1p+67,
    -0x1.8497365c14486p+69,
};

/// tanh(a); 0.36 ulp.
inline constexpr double kTanhTable[] = {
    0x0p+0, 0x1.ce7f08p-3, 0x1.7e589p-2, 0x1.0f3e9ep-1, 0x1.836142p-1,
    0x1.0e0682p+0, 0x1.5adf46p+0, 0x1.abbaf8p+0, 0x1.105884p+1, 0x1.5e5542p+1,
    0x1.aa1e3p+1, 0x1.f9f41cp+1, 0x1.3623dp+2, 0x1.84853ap+2, 0x1.d1ccbep+2,
    0x1.24p+3, 0x0p+0, 0x1.c6ca8ap-3, 0x1.6d83f8p-2, 0x1.f0da92p-2,
    0x1.473448p-1, 0x1.913bfp-1, 0x1.c01cfcp-1, 0x1.dd0292p-1, 0x1.f1ace4p-1,
    0x1.fbb9p-1, 0x1.feaff2p-1, 0x1.ff9f62p-1, 0x1.ffefcep-1, 0x1.fffe9ap-1,
    0x1.ffffep-1, 0x1p+0, 0x1p+0, 0x1.e6c068p-1, 0x1.bec3cep-1, 0x1.87760ap-1,
    0x1.2ee4b4p-1, 0x1.8b233p-2, 0x1.df351ep-3, 0x1.0e5ad8p-3, 0x1.c3f9dcp-5,
    0x1.109b5p-6, 0x1.4f9f64p-8, 0x1.825398p-10, 0x1.031a4ep-12, 0x1.660422p-16,
    0x1.ffe8bep-20, 0x1.9b86c8p-25, 0x1.bb76bp-21, -0x1.b05caap-3,
    -0x1.3ef18cp-2, -0x1.7be14ep-2, -0x1.8323fap-2, -0x1.35a864p-2,
    -0x1.a36acap-3, -0x1.f7c2bcp-4, -0x1.b7509ep-5, -0x1.0e4baep-6,
    -0x1.4eb706p-8, -0x1.81faa2p-10, -0x1.026368p-12, -0x1.650998p-16,
    -0x1.fe8facp-20, -0x1.6bc9e8p-25, -0x1.55620ep-2, -0x1.147e8ap-2,
    -0x1.6ffefp-3, -0x1.329cp-4, 0x1.6bc096p-5, 0x1.bbb91p-4, 0x1.9e9de2p-4,
    0x1.211878p-4, 0x1.146808p-5, 0x1.626092p-7, 0x1.bc3b5p-9, 0x1.00f3bp-10,
    0x1.596262p-13, 0x1.dcd5cp-17, 0x1.555edep-20, 0x1.a9891p-25,
    0x1.bb8e56p-11, 0x1.09d4bp-3, 0x1.56f958p-3, 0x1.46eccep-3, 0x1.8fe7a4p-4,
    0x1.0e1236p-6, -0x1.47b404p-6, -0x1.93fd58p-6, -0x1.eb1dfcp-7,
    -0x1.5b2188p-8, -0x1.be6394p-10, -0x1.0492dep-11, -0x1.712dcap-14,
    -0x1.fede8ap-18, -0x1.6d0cd6p-21, 0x1.6f772cp-27, 0x1.06f93cp-3,
    0x1.4f55e8p-4, 0x1.2c857cp-6, -0x1.24aaap-5, -0x1.02916cp-4, -0x1.3f9ffep-5,
    -0x1.487da2p-7, 0x1.3bdca4p-9, 0x1.21b9a6p-8, 0x1.0153ap-9, 0x1.5254ep-11,
    0x1.9cfb86p-13, 0x1.1afe76p-15, 0x1.8e18d2p-19, 0x1.1778d8p-22,
    0x1.81bb68p-26,
};
inline constexpr Pieces kTanhPieces = {
    kTanhTable, 0x1.24p+3, 0x1.a4ced2p+1};

/// erf(a); 0.87 ulp.
inline constexpr double kErfTable[] = {
    0x0p+0, 0x1.97f56ap-4, 0x1.530008p-3, 0x1.da5d9ep-3, 0x1.53e586p-2,
    0x1.dd1fc2p-2, 0x1.321b5ep-1, 0x1.743422p-1, 0x1.dd1fc2p-1, 0x1.3261fap+0,
    0x1.753cfp+0, 0x1.b89c4ap+0, 0x1.104862p+1, 0x1.534f78p+1, 0x1.96f57p+1,
    0x1p+2, 0x0p+0, 0x1.cad07cp-4, 0x1.7b0e3cp-3, 0x1.06ec1p-2, 0x1.71e678p-2,
    0x1.f5d3e8p-2, 0x1.34500cp-1, 0x1.64657p-1, 0x1.9ffa52p-1, 0x1.d1a46p-1,
    0x1.ebeb52p-1, 0x1.f85afcp-1, 0x1.fea7bp-1, 0x1.ffe8b8p-1, 0x1.ffff18p-1,
    0x1p+0, 0x1.20dd76p+0, 0x1.1e038p+0, 0x1.190eccp+0, 0x1.11c6a4p+0,
    0x1.02baaep+0, 0x1.d0fc32p-1, 0x1.9419ccp-1, 0x1.54933ap-1, 0x1.e4dabp-2,
    0x1.13dd0ap-2, 0x1.13d21ap-3, 0x1.dde52p-5, 0x1.909952p-7, 0x1.067ff4p-10,
    0x1.816eb6p-15, 0x1.4177b6p-23, -0x1.d7fbdap-16, -0x1.c7ca3ep-4,
    -0x1.742eaep-3, -0x1.fb4df8p-3, -0x1.57852p-2, -0x1.b14fbep-2,
    -0x1.e331fep-2, -0x1.ef2b3ep-2, -0x1.c3d3b8p-2, -0x1.4a2874p-2,
    -0x1.92241ap-3, -0x1.9b44p-4, -0x1.aa06p-6, -0x1.5b645p-9, -0x1.30f7c2p-13,
    0x1.c28c08p-25, -0x1.7efe66p-2, -0x1.7598dep-2, -0x1.622368p-2,
    -0x1.45c19cp-2, -0x1.0cfa7cp-2, -0x1.5ecfaap-3, -0x1.334912p-4,
    0x1.9dca42p-7, 0x1.dc4c48p-4, 0x1.56ead2p-3, 0x1.2ae46ep-3, 0x1.8833cep-4,
    0x1.0cdacp-5, 0x1.1e3472p-8, 0x1.368736p-12, 0x1.7fc558p-18, -0x1.9e7762p-5,
    0x1.caae46p-5, 0x1.6df8f6p-4, 0x1.e9c032p-4, 0x1.3dcf08p-3, 0x1.7213aep-3,
    0x1.6f9dd4p-3, 0x1.40611ap-3, 0x1.7c3256p-4, 0x1.fb8e52p-8, -0x1.4b7b76p-5,
    -0x1.8f0752p-5, -0x1.b072p-6, -0x1.4dd05p-8, -0x1.db862p-12, 0x1.9252d4p-17,
    0x1.f7d6bp-2, -0x1.5746cp-7, 0x1.9532a2p-5, 0x1.379c48p-7, 0x1.f73218p-5,
    0x1.417c2cp-6, -0x1.38cffcp-6, -0x1.99db7ep-5, -0x1.1a20cep-4,
    -0x1.b353ep-5, -0x1.36e70ap-6, 0x1.66de38p-8, 0x1.8e4ad6p-7, 0x1.ee625cp-9,
    0x1.c3947cp-12, 0x1.783b88p-16,
};
inline constexpr Pieces kErfPieces = {
    kErfTable, 0x1p+2, 0x1.dffbe8p+2};

/// exp(a^2) erfc(a); 0.08 ulp.
inline constexpr double kErfcxTable[] = {
    0x0p+0, 0x1.f926c2p-3, 0x1.a7cf7cp-2, 0x1.2b2e4ep-1, 0x1.af93fap-1,
    0x1.2b92dap+0, 0x1.818a46p+0, 0x1.da3652p+0, 0x1.2b2e4ep+1, 0x1.813c12p+1,
    0x1.d855f4p+1, 0x1.18703ep+2, 0x1.57414ep+2, 0x1.ac594cp+2, 0x1.02f262p+3,
    0x1.2d7e62p+3, 0x1p+0, 0x1.8bb17ap-1, 0x1.5348p-1, 0x1.2656b2p-1,
    0x1.e6079ep-2, 0x1.8a6f94p-2, 0x1.484c5cp-2, 0x1.16a76ap-2, 0x1.c9ec1ep-3,
    0x1.6d85f6p-3, 0x1.2eb456p-3, 0x1.014d72p-3, 0x1.a7be18p-4, 0x1.558b96p-4,
    0x1.1b7202p-4, 0x1.e7d614p-5, -0x1.20dd74p+0, -0x1.7e87aap-1, -0x1.28e37p-1,
    -0x1.d37cd6p-2, -0x1.50161p-2, -0x1.d0a154p-3, -0x1.4d3b04p-3,
    -0x1.ec6e7ap-4, -0x1.548a7ap-4, -0x1.baeaep-5, -0x1.338c92p-5,
    -0x1.bffc08p-6, -0x1.31e3f4p-6, -0x1.8f9a14p-7, -0x1.14185cp-7,
    -0x1.99af34p-8, 0x1.ffff46p-1, 0x1.2d570ap-1, 0x1.b0cfc8p-2, 0x1.3b81b6p-2,
    0x1.9577dp-3, 0x1.ea506ap-4, 0x1.357df8p-4, 0x1.94e13ep-5, 0x1.df8624p-6,
    0x1.022302p-6, 0x1.2fb1dep-7, 0x1.7dad1ap-8, 0x1.b2f518p-9, 0x1.cec5e8p-10,
    0x1.0b0304p-10, 0x1.5634f4p-11, -0x1.81112p-1, -0x1.9aedap-2,
    -0x1.146f58p-2, -0x1.797ebep-3, -0x1.b88436p-4, -0x1.d9f824p-5,
    -0x1.0b22e6p-5, -0x1.392616p-6, -0x1.41c5bep-7, -0x1.227b32p-8,
    -0x1.240f16p-9, -0x1.3ea0d8p-10, -0x1.30b896p-11, -0x1.094edep-12,
    -0x1.006a9p-13, -0x1.1c52a2p-14, 0x1.fd956ap-2, 0x1.f54526p-3,
    0x1.3e71ccp-3, 0x1.9a677ep-4, 0x1.b79e2ep-5, 0x1.a9f32ep-6, 0x1.b14614p-7,
    0x1.cb51acp-8, 0x1.9e048p-9, 0x1.3ca978p-10, 0x1.121878p-11, 0x1.04eeaep-12,
    0x1.a54fbap-14, 0x1.2d717ep-15, 0x1.e920bep-17, 0x1.d6034p-18,
    -0x1.23288ep-2, -0x1.19e55ep-3, -0x1.4f3e02p-4, -0x1.9f4468p-5,
    -0x1.9b7d4ap-6, -0x1.6b53bap-7, -0x1.50e6bep-8, -0x1.442d3ap-9,
    -0x1.03cc88p-10, -0x1.526edap-12, -0x1.faff86p-14, -0x1.a8497cp-15,
    -0x1.2529a6p-16, -0x1.57360ap-18, -0x1.d2def2p-20, -0x1.8703p-21,
    0x1.bf27fcp-4, 0x1.30d1dep-4, 0x1.2d5deep-5, 0x1.931fap-6, 0x1.6537b6p-7,
    0x1.22f8dcp-8, 0x1.f64a42p-10, 0x1.b64162p-11, 0x1.2707cep-12,
    0x1.4bd92p-14, 0x1.b7747cp-16, 0x1.50115cp-17, 0x1.7baafp-19,
    0x1.6ad638p-21, 0x1.b3e514p-23, 0x1.4128fep-24,
};
inline constexpr Pieces kErfcxPieces = {
    kErfcxTable, 0x1.44p+3, 0x1.7b3f22p+1};

// clang-format on
} // namespace mlir::mgb

#endif // MGB_LIB_CODEGEN_COEFFICIENTS_H
