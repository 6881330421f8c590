/* Written by fit.py, which says what each polynomial stands for. */
#pragma once

#include "primitives.h"

namespace math {

namespace { /* or clang keeps them in every program */
template <class T>
constexpr Constant<T> pi{0x1.921fb54442d18p+1, 0x1.1a62633145c07p-53, -0x1.f1976b7ed8fbcp-109};
template <class T>
constexpr Constant<T> half_pi{0x1.921fb54442d18p+0, 0x1.1a62633145c07p-54, -0x1.f1976b7ed8fbcp-110};
template <class T>
constexpr Constant<T> two_over_pi{0x1.45f306dc9c883p-1, -0x1.6b01ec5417056p-55,
                                  -0x1.6447e493ad4cep-109};
template <class T>
constexpr Constant<T> ln2{0x1.62e42fefa39efp-1, 0x1.abc9e3b39803fp-56, 0x1.7b57a079a1934p-111};
template <class T>
constexpr Constant<T> ln10{0x1.26bb1bbb55516p+1, -0x1.f48ad494ea3e9p-53, -0x1.9ebae3ae0260cp-107};
template <class T>
constexpr Constant<T> log2_e{0x1.71547652b82fep+0, 0x1.777d0ffda0d24p-56, -0x1.60bb8a5442ab9p-110};
template <class T>
constexpr Constant<T> log10_e{0x1.bcb7b1526e50ep-2, 0x1.95355baaafad3p-57, 0x1.ee191f71a3012p-112};
template <class T>
constexpr Constant<T> root_two{0x1.6a09e667f3bcdp+0, -0x1.bdd3413b26456p-54,
                               0x1.57d3e3adec175p-108};
template <class T>
constexpr Constant<T> root_half{0x1.6a09e667f3bcdp-1, -0x1.bdd3413b26456p-55,
                                0x1.57d3e3adec175p-109};
template <class T>
constexpr Constant<T> one_over_root_pi{0x1.20dd750429b6dp-1, 0x1.1ae3a914fed8p-57,
                                       -0x1.3cbbebf65f145p-112};
template <class T>
constexpr Constant<T> log_root_two_pi{0x1.d67f1c864beb5p-1, -0x1.65b5a1b7ff5dfp-55,
                                      -0x1.b7f70c13dc1ccp-110};
template <class T>
constexpr Constant<T> one_twelfth{0x1.5555555555555p-4, 0x1.5555555555555p-58,
                                  0x1.5555555555555p-112};
} // namespace

/* The binary digits of 2/pi, after one word of zeros. Const would take constant memory. */
static __device__ uint64_t two_over_pi_bits[] = {
    0x0000000000000000, 0xa2f9836e4e441529, 0xfc2757d1f534ddc0, 0xdb6295993c439041,
    0xfe5163abdebbc561, 0xb7246e3a424dd2e0, 0x06492eea09d1921c, 0xfe1deb1cb129a73e,
    0xe88235f52ebb4484, 0xe99c7026b45f7e41, 0x3991d639835339f4, 0x9c845f8bbdf9283b,
    0x1ff897ffde05980f, 0xef2f118b5a0a6d1f, 0x6d367ecf27cb09b7, 0x4f463f669e5fea2d,
    0x7527bac7ebe5f17b, 0x3d0739f78a5292ea, 0x6bfb5fb11f8d5d08, 0x56033046fc7b6bab};

MATH float exp_tail(float x) {
    return horner(x, 0x1p-1f, 0x1.5554bp-3f, 0x1.555486p-5f, 0x1.122816p-7f, 0x1.6d99acp-10f);
}

MATH double exp_tail(double x) {
    return horner(x, 0x1.0000000000005p-1, 0x1.555555555555cp-3, 0x1.55555555520dcp-5,
                  0x1.111111110e6b4p-7, 0x1.6c16c17f3f23ep-10, 0x1.a01a01b5df8f3p-13,
                  0x1.a019a66c79ed6p-16, 0x1.71dde9f0b522cp-19, 0x1.28a2c5e83154p-22,
                  0x1.af76d8cd43c92p-26);
}

MATH float exp2_tail(float x) {
    return horner(x, 0x1.62e43p-1f, 0x1.ebfbdcp-3f, 0x1.c6aee8p-5f, 0x1.3b2d52p-7f, 0x1.5f3e48p-10f,
                  0x1.41f8f8p-13f);
}

MATH double exp2_tail(double x) {
    return horner(x, 0x1.62e42fefa39efp-1, 0x1.ebfbdff82c5a4p-3, 0x1.c6b08d7049fe8p-5,
                  0x1.3b2ab6fba011bp-7, 0x1.5d87fe78cd714p-10, 0x1.4309130ed874ap-13,
                  0x1.ffcbfba96d092p-17, 0x1.62bfc79e2841ep-20, 0x1.b5267d07cb72p-24,
                  0x1.e61b4e22b52fcp-28, 0x1.e79b7d83ad897p-32);
}

MATH double exp2_for_powf(double x) {
    return horner(x, 0x1.62e42ff0e36d3p-1, 0x1.ebfbe07793cd1p-3, 0x1.c6b08abdeeca6p-5,
                  0x1.3b29f38d4f985p-7, 0x1.5d8a866b61b5fp-10, 0x1.445c935e2b1bdp-13,
                  0x1.fde74650ccb96p-17);
}

MATH float log_tail(float x) {
    return horner(x, -0x1.fffff8p-2f, 0x1.55555p-2f, -0x1.00042ap-2f, 0x1.99a408p-3f,
                  -0x1.5426d4p-3f, 0x1.22701p-3f, -0x1.0f3a5ap-3f, 0x1.0851fp-3f, -0x1.3838cap-4f);
}

MATH double log_tail(double x) {
    return horner(
        x, -0x1.0000000000003p-1, 0x1.555555555551ep-2, -0x1.fffffffffdccep-3, 0x1.99999999a1265p-3,
        -0x1.55555556f0fd7p-3, 0x1.24924922738f2p-3, -0x1.fffffef088b48p-4, 0x1.c71c71c1bce61p-4,
        -0x1.9999c9b99051cp-4, 0x1.745d482ee6cf9p-4, -0x1.555069e777f02p-4, 0x1.3b0a8be32c7e4p-4,
        -0x1.24dc8bd1b1a21p-4, 0x1.11dadc958c72p-4, -0x1.fb70739b47825p-5, 0x1.cf97991b946a5p-5,
        -0x1.d12cdab52d5f3p-5, 0x1.0b71dd4274f99p-4, -0x1.ebf38b9a8ecdcp-5, 0x1.acbbae2c95bf4p-6);
}

MATH float log_pair_tail(float x) {
    return horner(x, 0x1.999998p-7f, 0x1.249374p-9f, 0x1.c6596p-12f, 0x1.8eb376p-14f);
}

MATH double log_pair_tail(double x) {
    return horner(x, 0x1.9999999999996p-7, 0x1.249249249302ep-9, 0x1.c71c71c581205p-12,
                  0x1.745d1832052dep-14, 0x1.3b1362c860c0ep-16, 0x1.1120b329422dfp-18,
                  0x1.de33cb801ac9dp-21, 0x1.eb0e6d84b29dp-23);
}

MATH double log2_for_powf(double x) {
    return horner(x, 0x1.71547652bede5p+1, 0x1.ec709d12e3758p-1, 0x1.27777fd8a07a7p-1,
                  0x1.a58d908816b0cp-2, 0x1.5ce7c097f564fp-2);
}

MATH float rcbrt_guess(float x) {
    return horner(x, 0x1.ab857cp+0f, -0x1.2c41aap+0f, 0x1.6415ep-1f, -0x1.c517ap-3f,
                  0x1.d46e88p-6f);
}

MATH double rcbrt_guess(double x) {
    return horner(x, 0x1.ab857b403937dp+0, -0x1.2c41a975fa2b2p+0, 0x1.6415dfef9e947p-1,
                  -0x1.c5179f99fe5e1p-3, 0x1.d46e88d789702p-6);
}

MATH float sin_tail(float x) {
    return horner(x, -0x1.555544p-3f, 0x1.1106fap-7f, -0x1.992d8cp-13f);
}

MATH double sin_tail(double x) {
    return horner(x, -0x1.5555555555547p-3, 0x1.111111110f62bp-7, -0x1.a01a019bc7672p-13,
                  0x1.71de353711cb9p-19, -0x1.ae5e3359326cp-26, 0x1.5d842be5f3bcfp-33);
}

MATH float cos_tail(float x) {
    return horner(x, -0x1p-1f, 0x1.55553ep-5f, -0x1.6c0822p-10f, 0x1.991ddp-16f);
}

MATH double cos_tail(double x) {
    return horner(x, -0x1p-1, 0x1.555555555553ap-5, -0x1.6c16c16c13c3bp-10, 0x1.a01a019b32d78p-16,
                  -0x1.27e4f72b33aafp-22, 0x1.1ee96a939bde6p-29, -0x1.8f734b05b5fecp-37);
}

MATH float tan_tail(float x) {
    return horner(x, 0x1.555562p-2f, 0x1.110d3ap-3f, 0x1.baeb56p-5f, 0x1.5c0b2ap-6f, 0x1.668048p-7f,
                  -0x1.88503ap-15f, 0x1.2350cap-8f);
}

MATH double tan_tail(double x) {
    return horner(x, 0x1.55555555554dbp-2, 0x1.1111111119b7fp-3, 0x1.ba1ba1b347117p-5,
                  0x1.664f49decd7p-6, 0x1.226e0c6828de3p-7, 0x1.d6da0903d4de6p-9,
                  0x1.7d514be32b6d4p-10, 0x1.384ecabbcede2p-11, 0x1.ce93c4b3b4066p-13,
                  0x1.2616362aedd86p-13, -0x1.09042ecd20d68p-15, 0x1.8b32602ff558dp-14,
                  -0x1.8dfcf22e56d47p-15, 0x1.685b2c7d03d2ep-16);
}

MATH float sinpi_tail(float x) {
    return horner(x, -0x1.4abbcp+2f, 0x1.466032p+1f, -0x1.2dd044p-1f);
}

MATH double sinpi_tail(double x) {
    return horner(x, -0x1.4abbce625be47p+2, 0x1.466bc67758d8ep+1, -0x1.32d2cce333c77p-1,
                  0x1.5078301be6ac6p-4, -0x1.e300a6be25c05p-8, 0x1.e403ebd7e2136p-12);
}

MATH float cospi_tail(float x) {
    return horner(x, -0x1.3bd3ccp+2f, 0x1.03c1dep+2f, -0x1.55c664p+0f, 0x1.d9f7bep-3f);
}

MATH double cospi_tail(double x) {
    return horner(x, -0x1.3bd3cc9be45dep+2, 0x1.03c1f081b5abp+2, -0x1.55d3c7e3c95cdp+0,
                  0x1.e1f50683b5ae8p-3, -0x1.a6d1ecb849915p-6, 0x1.f9cc6b806fdbfp-10,
                  -0x1.b27015c0144d4p-14);
}

MATH float asin_tail(float x) {
    return horner(x, 0x1.5555c8p-3f, 0x1.3301eap-4f, 0x1.747de2p-5f, 0x1.8c2b5cp-6f,
                  0x1.596b24p-5f);
}

MATH double asin_tail(double x) {
    return horner(x, 0x1.555555555539p-3, 0x1.333333336e7cbp-4, 0x1.6db6db427c506p-5,
                  0x1.f1c72c3880067p-6, 0x1.6e89f448b9727p-6, 0x1.1c6be1460fc28p-6,
                  0x1.c6fdc716b08e3p-7, 0x1.8ec2e3870280ep-7, 0x1.abcfee111bbfep-8,
                  0x1.3ff46d966289ap-6, -0x1.09d2fb8e0c1e8p-6, 0x1.056d6ac9b19e3p-5);
}

MATH float atan_tail(float x) {
    return horner(x, -0x1.55553ep-2f, 0x1.9991fcp-3f, -0x1.2421b4p-3f, 0x1.c099eep-4f,
                  -0x1.583466p-4f, 0x1.dac964p-5f, -0x1.fed07cp-6f, 0x1.65a58p-7f,
                  -0x1.d62e8ep-10f);
}

MATH double atan_tail(double x) {
    return horner(
        x, -0x1.5555555555526p-2, 0x1.9999999995555p-3, -0x1.249249237e50dp-3, 0x1.c71c717f9dfbep-4,
        -0x1.745d11ab8a704p-4, 0x1.3b13667c495d3p-4, -0x1.110e504bec83fp-4, 0x1.e1bb9d207bc44p-5,
        -0x1.ae5e4c737b749p-5, 0x1.82da5debfd5f1p-5, -0x1.59a2d202ca565p-5, 0x1.2c2c155c65cc5p-5,
        -0x1.e9f3239b7fbe7p-6, 0x1.68349e21b0885p-6, -0x1.c780efede4e6fp-7, 0x1.d7a4bf75a6108p-8,
        -0x1.7a252c2237ff5p-9, 0x1.b3dea6fb0400dp-11, -0x1.3f1e78dfb417p-13, 0x1.bbc83c4e15545p-17);
}

MATH float sinh_tail(float x) {
    return horner(x, 0x1.555556p-3f, 0x1.111134p-7f, 0x1.9ffe92p-13f, 0x1.7a15cap-19f);
}

MATH double sinh_tail(double x) {
    return horner(x, 0x1.5555555555556p-3, 0x1.11111111110a6p-7, 0x1.a01a01a02895ap-13,
                  0x1.71de3a465dbfdp-19, 0x1.ae6467197b04ap-26, 0x1.611a569634f0ep-33,
                  0x1.b4c7406ed675ep-41);
}

MATH float tanh_tail(float x) {
    return horner(x, -0x1.55553cp-2f, 0x1.110be4p-3f, -0x1.b9626cp-5f, 0x1.600b2ap-6f,
                  -0x1.046536p-7f, 0x1.2db1p-9f, -0x1.77f66ep-12f);
}

MATH double tanh_tail(double x) {
    return horner(x, -0x1.555555555550fp-2, 0x1.111111110d821p-3, -0x1.ba1ba1b811fd5p-5,
                  0x1.664f4836cd609p-6, -0x1.226e2ec23fbfap-7, 0x1.d6d31036984cap-9,
                  -0x1.7d9bce04d8bd5p-10, 0x1.352148117a807p-11, -0x1.f336d5bc2cdf4p-13,
                  0x1.8d7c92ab8c368p-14, -0x1.2eb77cdc5063dp-15, 0x1.9e1b682e3e701p-17,
                  -0x1.cafbc0fcc8083p-19, 0x1.5f61ce1561594p-21, -0x1.0d44a71ccec1cp-24);
}

MATH float erf_tail(float x) {
    return horner(x, 0x1.06eba8p-3f, -0x1.81273ep-2f, 0x1.ce2d2p-4f, -0x1.b7fbb4p-6f,
                  0x1.5419e8p-8f, -0x1.a48584p-11f, 0x1.4ae39cp-14f);
}

MATH double erf_tail(double x) {
    return horner(x, 0x1.06eba8214db68p-3, -0x1.812746b0379c2p-2, 0x1.ce2f21a041018p-4,
                  -0x1.b82ce312062d2p-6, 0x1.565bccfa9a944p-8, -0x1.c02db072f3b3fp-11,
                  0x1.f9a2bf73b5de2p-14, -0x1.f4ca9493362b8p-17, 0x1.b9827ace29ca6p-20,
                  -0x1.5c16e0fdb57b3p-23, 0x1.d78483a6d528ap-27, -0x1.acdfc726c5f99p-31);
}

MATH float log_erfc(float x) {
    return horner(sum(x, -0x1p+0f), -0x1.d97fcp+0f, -0x1.51c9aap+1f, -0x1.afad34p-1f,
                  -0x1.53f93cp-5f, 0x1.441aaep-7f, -0x1.deb6d4p-10f, 0x1.852b38p-13f);
}

MATH double log_erfc(double x) {
    return horner(sum(x, -0x1p+0), -0x1.d97fbf27aa2a1p+0, -0x1.51c9b0006c21ap+1,
                  -0x1.afabc11a2afe6p-1, -0x1.5477f099b5be9p-5, 0x1.48c9d37f92377p-7,
                  -0x1.033f5a0dd366ep-9, 0x1.f1b049245f8dep-13, 0x1.b92dfaba0476cp-16,
                  -0x1.c852ed86e52ddp-16, 0x1.4485269e5c54ap-17, -0x1.1e279a9392032p-19,
                  0x1.b7f52b8fad441p-23, 0x1.f20998a26e976p-25, -0x1.1eb84d84682d7p-25,
                  0x1.24959b44626abp-27, -0x1.6a6c1f1263349p-30, 0x1.0641902fb0d17p-33,
                  -0x1.5620493a250e4p-38);
}

MATH float erfcx_tail(float x) {
    return horner(x, 0x1.03148cp-2f, -0x1.15c07ep-3f, -0x1.85a128p-5f, 0x1.0982bep-3f,
                  -0x1.e88cd6p-4f, 0x1.17d47ap-4f, -0x1.855bf6p-6f, 0x1.47251p-9f, 0x1.ebddd6p-10f,
                  -0x1.7b161p-11f, -0x1.8659f2p-14f, 0x1.3ecbcp-14f);
}

MATH double erfcx_tail(double x) {
    return horner(x, 0x1.03148b5f9261dp-2, -0x1.15c084bb9e8f3p-3, -0x1.85a15c58aa4c2p-5,
                  0x1.098366a5b46a2p-3, -0x1.e88b803a4ad8dp-4, 0x1.17ca2877f191ap-4,
                  -0x1.8574c40b50951p-6, 0x1.4b884e432b467p-9, 0x1.ef1bdcfe418cep-10,
                  -0x1.98db50fac43a5p-11, -0x1.b9125d902886dp-14, 0x1.065a367d6eef3p-13,
                  0x1.4c211e6a21de9p-18, -0x1.513b7dfcc5c83p-16, -0x1.883fd1b0360e5p-21,
                  0x1.d2124cfc1c4a8p-19, 0x1.7da0ffc318cb5p-22, -0x1.4b1df6e19677fp-21,
                  -0x1.2ce0181c4bf57p-23, 0x1.b5db1d1997e53p-24, 0x1.5e8d4ae699d0bp-25,
                  -0x1.cafb6b5659fdap-27, -0x1.16ea6684b8957p-27, 0x1.1150bf3a72097p-30,
                  0x1.c4007d385a063p-31);
}

MATH float erfinv_middle(float x) {
    return horner(sum(x, -0x1p+1f), 0x1.8244b4p-2f, 0x1.ff8668p-3f, -0x1.01f7ap-9f,
                  -0x1.bb9772p-10f, 0x1.c4d062p-13f, 0x1.fe6e46p-18f, -0x1.46385p-18f,
                  0x1.46606cp-22f, 0x1.1921d2p-24f, -0x1.5053c8p-27f);
}

MATH double erfinv_middle(double x) {
    return horner(sum(x, -0x1p+1), 0x1.8244b4540a1adp-2, 0x1.ff8666bb1460dp-3, -0x1.01f7f04aa46ap-9,
                  -0x1.bb9627a1f0979p-10, 0x1.c4dab7c61dbb2p-13, 0x1.fcca0b2a71b8bp-18,
                  -0x1.471ec4e1fa99p-18, 0x1.5450994495ad3p-22, 0x1.289ea600b3eabp-24,
                  -0x1.bb1ae42efd011p-27, -0x1.19d9047b798dp-32, 0x1.432c7d64e1ddfp-32,
                  -0x1.75785a6a8bd01p-36, -0x1.30edf13d3edebp-38, 0x1.daf7925df7cb6p-41,
                  0x1.3f7128ca3e74p-46, -0x1.5cd5d41945a1cp-46, 0x1.5bc705e458fe9p-50,
                  0x1.2abd5b00974cbp-52, -0x1.32fee995a0037p-55);
}

MATH float erfinv_outer(float x) {
    if (x < 0x1p+2f)
        return horner(sum(x, -0x1.8p+1f), -0x1.561046p-3f, 0x1.b7169ep-10f, 0x1.358df2p-7f,
                      -0x1.f48ceep-8f, 0x1.73c0acp-8f, -0x1.d6fcfcp-9f, 0x1.90d542p-10f,
                      -0x1.2207cap-14f, -0x1.7809e2p-12f, 0x1.0bc6cap-13f, 0x1.f41b66p-17f);
    return horner(sum(x, -0x1.c66666p+2f), -0x1.0a7f6ep-3f, 0x1.164d82p-7f, -0x1.0bb93cp-11f,
                  0x1.280ebp-17f, 0x1.6f890ap-18f, -0x1.a2ce8ep-20f, 0x1.e504d4p-23f,
                  -0x1.cec3cap-26f, 0x1.c89a74p-27f, -0x1.61f74cp-29f);
}

MATH double erfinv_outer(double x) {
    if (x < 0x1.8p+1)
        return horner(sum(x, -0x1.4p+1), -0x1.4ffbe08984c4p-3, -0x1.226fd7a34072p-6,
                      0x1.2047a3b78c243p-5, -0x1.fe91f1c1c3349p-6, 0x1.32715ea7d326ep-6,
                      -0x1.510b9766ed8e5p-8, -0x1.0e168bbec87ebp-9, 0x1.4277cdc871724p-9,
                      -0x1.1a690444f8538p-11, -0x1.de7d9e13059cap-12, 0x1.5ba6601b0e1fbp-12,
                      -0x1.bdee6e22527c6p-18, -0x1.6541c1a3b5f6fp-14, 0x1.1b60d93ce874ap-15,
                      0x1.4a539d7574f58p-17, -0x1.96b18c31827b8p-17, 0x1.dadbcd7589cf9p-21,
                      0x1.239c8c5a10815p-19);
    if (x < 0x1.4p+2)
        return horner(sum(x, -0x1p+2), -0x1.481f6eb340e58p-3, 0x1.37132e1c61dc6p-7,
                      0x1.4a42eb3d8e249p-10, -0x1.c79a1b110b25fp-11, 0x1.508bb6af0b65ap-12,
                      -0x1.ee5c5b671beafp-14, 0x1.d3090c1c78467p-15, -0x1.110acee576ac8p-15,
                      0x1.3943f632ca662p-16, -0x1.29f413b2cad54p-17, 0x1.94a72cbff13e6p-19,
                      -0x1.be235842e09dbp-22, -0x1.2741db8055bf3p-22, 0x1.000e0b7c9adb4p-22,
                      -0x1.90f8c4951f7f8p-24, 0x1.0f34a1dc494bcp-26, 0x1.66aaa3d9778dep-28,
                      -0x1.6e86dd301f078p-28, 0x1.d41885cf9c376p-30, 0x1.36cfae445cfd3p-33,
                      -0x1.6ece8c53328acp-33);
    if (x < 0x1.6p+3)
        return horner(sum(x, -0x1p+3), -0x1.f757b92a7509p-4, 0x1.f285d809c9a66p-8,
                      -0x1.ecb530da42767p-12, 0x1.4073fb473ee88p-16, 0x1.514c7c6ad4da8p-20,
                      -0x1.11bcb7f2955bp-21, 0x1.a7e55f67b3d3p-24, -0x1.0fc945b6b2974p-26,
                      0x1.3f0cebfbe8745p-29, -0x1.63763d1c1a1b2p-32, 0x1.7e2695cea6401p-35,
                      -0x1.916ba57782ec7p-38, 0x1.a0d1633cdff4fp-41, -0x1.8d1ab4b1a8448p-44,
                      0x1.338797ebeaa7fp-47, -0x1.4920f492065d5p-49, 0x1.a2188ae2f7c3ap-51,
                      0x1.0566a62403596p-53, -0x1.40c885096a0e7p-54, -0x1.e2bc26c52685fp-57,
                      0x1.be0e24797417ap-58, 0x1.a51b63307c569p-61, -0x1.5e6f05fcad7ep-62,
                      -0x1.56e7c07ae2009p-66, 0x1.fc872d2b5f2bp-68);
    return horner(sum(x, -0x1.326666p+4), -0x1.2f22b27488f4dp-4, 0x1.48747dd564c4dp-9,
                  -0x1.908c699bb748bp-14, 0x1.f88cb2625a46ep-19, -0x1.3e86e5cd8eda2p-23,
                  0x1.8acebebcf6fc7p-28, -0x1.d4bd07e6d031p-33, 0x1.fe7906a1a94c2p-38,
                  -0x1.c79b96ee8bec1p-43, 0x1.5be164a4d8a1dp-49, 0x1.2424bef7abebdp-52,
                  -0x1.1dfef72a35654p-55, 0x1.720a23a80129ep-59, -0x1.9cfa5c193a337p-63,
                  0x1.747597e746971p-67, -0x1.423d81ee0384ap-71, 0x1.05e0b4e9af986p-74,
                  -0x1.2f6a2991aa634p-78, -0x1.5fe7b2712f56ap-85, 0x1.258aa8aa8f111p-87,
                  0x1.89c0985adbc5cp-90, -0x1.a96d59f7a33c2p-94);
}

MATH double lgamma_near_zeros(double x) {
    if (x < 0x1.8p+0)
        return (sum(x, -0x1p+0))*horner(
            sum(x, -0x1.2p+0), -0x1.ebb5bd9a570d1p-2, 0x1.7792e12fe4dc8p-1, -0x1.4362a8b2fc339p-2,
            0x1.82625d02b970fp-3, -0x1.067ff121595f9p-3, 0x1.7d0a946997cf8p-4,
            -0x1.1fa50b301e7e1p-4, 0x1.bda1a598a45fep-5, -0x1.5f8aa03758d53p-5,
            0x1.191d2cf6c19ccp-5, -0x1.c662452dfdc44p-6, 0x1.7267f17b828cbp-6,
            -0x1.300ae87883da5p-6, 0x1.f5336760cd96p-7, -0x1.a058c7bfe13bap-7, 0x1.63c8a5b87c9a4p-7,
            -0x1.27a8f34025654p-7, 0x1.8ebd23cba9ee2p-8, -0x1.5dedd10bf41cap-8,
            0x1.2e1de3a813deap-7, -0x1.ebbb1d176abcdp-8);
    return (sum(x, -0x1p+1))*horner(
        sum(x, -0x1p+1), 0x1.b0ee6072093cep-2, 0x1.4a34cc4a60fa8p-2, -0x1.13e001a55755fp-4,
        0x1.51322ac7d6f93p-6, -0x1.e404fc21d6064p-8, 0x1.7add6eb022184p-9, -0x1.38ac5bfe5c4adp-10,
        0x1.0b36ae81b0ad3p-11, -0x1.d3fd69d90772bp-13, 0x1.a1282774cc701p-14, -0x1.78d910c31653p-15,
        0x1.57fe0fe178c65p-16, -0x1.3d4b1b8ecfc01p-17, 0x1.26d7e09ecf56cp-18,
        -0x1.090e6499a92bep-19, 0x1.e3268bef7b31bp-21, -0x1.37b76309793dcp-21,
        0x1.3f9e42c27aa84p-22);
}

MATH double stirling_tail(double x) {
    return horner(x, 0x1.5555555555555p-4, -0x1.6c16c16c16989p-9, 0x1.a01a019c13fe9p-11,
                  -0x1.381377b119df2p-11, 0x1.b9471a4917899p-11, -0x1.f382aeaae663dp-10,
                  0x1.682ea9761c586p-8);
}

MATH double j0_small(double x) {
    return horner(x, 0x1p+0, -0x1.fffffffffffffp-3, 0x1.fffffffffff41p-7, -0x1.c71c71c715ea6p-12,
                  0x1.c71c71c382e46p-18, -0x1.2345666aa264cp-24, 0x1.02e7f27fcb2a6p-31,
                  -0x1.51fcd61a03a83p-39, 0x1.47902ac9204fdp-47);
}

MATH double j0_middle(double x) {
    if (x < 0x1.8p+1)
        return (sum(x, -0x1.33d152e971b4p+1) - -0x1.0f539d7da258ep-53) *
               horner(sum(x, -0x1.2p+1), -0x1.11a6404d6c45ap-1, 0x1.6fe9d5754d859p-4,
                      0x1.edf62d5cc7e28p-5, -0x1.da662003565ap-8, -0x1.384aae2df3e5dp-9,
                      0x1.d0e7a6d3e06e6p-13, 0x1.932c7dcf2873fp-15, -0x1.e93efd97e24f8p-19,
                      -0x1.3ba3c589d673dp-21, 0x1.430419c8b411dp-25, 0x1.4b7cac60846b4p-28,
                      -0x1.2271dd3524c7p-32, -0x1.ed823a2182f63p-36);
    if (x < 0x1.3p+2)
        return horner(sum(x, -0x1.fp+1), -0x1.9c0a65186bbbp-2, 0x1.1c011f1f5d981p-6,
                      0x1.9775bb4d97a3ep-3, -0x1.4495913cce8d8p-6, -0x1.add97e09b2805p-7,
                      0x1.28a580f6f8a7cp-10, 0x1.7e05b3fc74bfp-12, -0x1.c3cc5f9e35188p-16,
                      -0x1.7a7b58845deacp-18, 0x1.849a9d3e4dab1p-22, 0x1.df84cc81c5876p-25,
                      -0x1.b19e43e4bca47p-29, -0x1.a63aa32fa45eep-32, 0x1.502f6d1907606p-36,
                      0x1.0df39af572f6dp-39);
    if (x < 0x1.9p+2)
        return (sum(x, -0x1.6148f5b2c2e45p+2) - 0x1.75054cd60a517p-54) *
               horner(sum(x, -0x1.6p+2), 0x1.5d0afcf0baf5ep-2, -0x1.d60346027bac9p-6,
                      -0x1.b452909e1756bp-5, 0x1.23928de47f341p-8, 0x1.2a27c6d94dbf6p-9,
                      -0x1.6394ea311c2f5p-13, -0x1.89f723bd1c703p-15, 0x1.a11384f979f5ap-19,
                      0x1.3643389e9a5c8p-21, -0x1.257f53fe544dp-25, -0x1.45b4c670930a2p-28,
                      0x1.12fe685335943p-32, 0x1.e4266f42fbaap-36);
    return horner(sum(x, -0x1.c8p+2), 0x1.317d84d8f5e44p-2, -0x1.0a667944441fap-5,
                  -0x1.2cd10df2b5d1bp-3, 0x1.8f4641295d096p-7, 0x1.7385ea7cd6ca1p-7,
                  -0x1.be717147dd851p-11, -0x1.5fa2749acc29ep-12, 0x1.7d52889f54f0ep-16,
                  0x1.65c58d8823da8p-18, -0x1.5f340d4166445p-22, -0x1.ca64b78688612p-25,
                  0x1.998af8c22742p-29, 0x1.9547d4fab7cf1p-32, -0x1.472bb57133b7ap-36,
                  -0x1.02d3df75de469p-39);
}

MATH double y0_small(double x) {
    return horner(x, -0x1.2e4d699cbd01fp-4, 0x1.6bbcb41034286p-3, -0x1.075b1bbf41285p-6,
                  0x1.1a6206b78fbeap-11, -0x1.3e9978cad2332p-17, 0x1.bce3483c008a9p-24,
                  -0x1.a4f1569b468fbp-31);
}

MATH double y0_middle(double x) {
    if (x < 0x1.8p-1)
        return horner(sum(x, -0x1.4p-1), -0x1.1c3545a563b4ap-2, 0x1.3797262d3470cp+0,
                      -0x1.ab7e1edefafbfp-1, 0x1.8605ea4a2a6fbp-1, -0x1.01bf3f4f9eee4p+0,
                      0x1.5143eef86d72p+0, -0x1.c37f070fb4444p+0, 0x1.367de79e359aep+1,
                      -0x1.b379b02f9d448p+1, 0x1.36059121a9671p+2, -0x1.bec69e7339d6dp+2,
                      0x1.4534f7d17de72p+3, -0x1.dd0238de050c5p+3, 0x1.5cbfc38b9ddd8p+4,
                      -0x1.0495e36ef5962p+5, 0x1.c72c35c1ffecdp+5, -0x1.49cb7c232eaebp+6);
    if (x < 0x1.8p+0)
        return (sum(x, -0x1.c982eb8d417eap-1) - 0x1.ea9d270347f83p-56) *
               horner(sum(x, -0x1.2p+0), 0x1.8cd5ca2f8967bp-1, -0x1.abd13f1c31ba1p-2,
                      0x1.d6d91fdcbfaap-4, -0x1.931a03991035p-4, 0x1.55c501f2e8264p-4,
                      -0x1.fe21ee6c1c7efp-5, 0x1.86fc431ef50b3p-5, -0x1.32ce010afc39bp-5,
                      0x1.e7d1b035433cfp-6, -0x1.87ff92a9763f7p-6, 0x1.3ddcec0420f2cp-6,
                      -0x1.03bd313aa269dp-6, 0x1.ab36387f716b1p-7, -0x1.6091ff9cf3bp-7,
                      0x1.24d4d491de4afp-7, -0x1.f5c2c28278d2ap-8, 0x1.a5e459fea6ff9p-8,
                      -0x1.18f6057495e76p-8, 0x1.ceba8f8e014c5p-9, -0x1.abd30c85fee12p-8,
                      0x1.72335d393214bp-8);
    if (x < 0x1.8p+1)
        return horner(sum(x, -0x1.2p+1), 0x1.0a45edb51cae8p-1, -0x1.bd83c1ac86ceep-6,
                      -0x1.0415e059d3b2p-2, 0x1.520ac57751877p-5, 0x1.13d6eb8c9d1e9p-7,
                      0x1.343d4a5f3b30dp-11, -0x1.22e543c8eda0bp-10, 0x1.4f2f766c53ebep-12,
                      -0x1.c9db775ec7d9ep-14, 0x1.7dfb1280b38dap-15, -0x1.37b7d6cb37523p-16,
                      0x1.f9a77d4c1f40ep-18, -0x1.9dbbfab52ec96p-19, 0x1.5402e252154edp-20,
                      -0x1.1918a3e6738eep-21, 0x1.e05f5e82de5d5p-23, -0x1.9503405aecaf4p-24,
                      0x1.0adc497bb591bp-25, -0x1.a612e328e9f6p-27, 0x1.95507fd88a242p-27,
                      -0x1.694e3f41e1df1p-28);
    if (x < 0x1.3p+2)
        return (sum(x, -0x1.fa9534d98569cp+1) - -0x1.f06ae7804384ep-54) *
               horner(sum(x, -0x1.fp+1), -0x1.a018850de4dfcp-2, 0x1.50398351e874cp-5,
                      0x1.ec9bc89d36f15p-5, -0x1.90edaea47a087p-8, -0x1.2814ed1f4853bp-9,
                      0x1.63142929a59d7p-13, 0x1.c277e08002a0cp-15, -0x1.3bcfee2b810e9p-18,
                      -0x1.23082e3b6e35bp-22, -0x1.4ed21861fd1a3p-25, 0x1.84cebd050b0c3p-26,
                      -0x1.374d97dc28f95p-28, 0x1.1289e45d3513bp-30, -0x1.09def297afe5p-32,
                      0x1.02ca41fa1f17ep-34, -0x1.3919774a54d35p-36, 0x1.35e22b1abd0cap-38);
    if (x < 0x1.9p+2)
        return horner(sum(x, -0x1.6p+2), -0x1.5ba0ccf037ce6p-2, 0x1.854146d501fe1p-6,
                      0x1.57346c22293dp-3, -0x1.ca4458e62254cp-7, -0x1.96e938a041e5cp-7,
                      0x1.01700cdc314e3p-10, 0x1.6ee43fa461672p-12, -0x1.953c0cf008be4p-16,
                      -0x1.7766fec151707p-18, 0x1.7e375d61a14dfp-22, 0x1.c4b39824de181p-25,
                      -0x1.7344606c28607p-29, -0x1.e31232ec2698p-32, 0x1.092fb4c7063c5p-35);
    return (sum(x, -0x1.c581dc4e72103p+2) - -0x1.9774a495f56cfp-54) *
           horner(sum(x, -0x1.c8p+2), 0x1.32618a2ae8026p-2, -0x1.97f8aa6ffadc9p-6,
                  -0x1.861344f59f9f8p-5, 0x1.df1729ca60b66p-9, 0x1.197c3cf30996ep-9,
                  -0x1.3d3371292399ap-13, -0x1.7b162624b54dfp-15, 0x1.82623cfe54a82p-19,
                  0x1.2ea9b6231c53dp-21, -0x1.19c54d1a86653p-25, -0x1.3d2b6bd6f101fp-28,
                  0x1.0b8e53bfa1f44p-32, 0x1.dffb9a195b412p-36, -0x1.800c79394f6a4p-40);
}

MATH double hankel_p0(double x) {
    return horner(x, 0x1.ffffffffffffap-1, -0x1.1fffffff5902fp-4, 0x1.cb5ffa33d45f5p-4,
                  -0x1.251c62093497ap-1, 0x1.842b95fd9dc2fp+2, -0x1.ae5473fab5bf6p+6,
                  0x1.45c699ec9002p+11, -0x1.004535963a541p+16, 0x1.330ca0dfd8e4fp+20,
                  -0x1.74a85b10a642p+23);
}

MATH double hankel_q0(double x) {
    return horner(x, -0x1.fffffffffffc6p-4, 0x1.2bffffff14835p-4, -0x1.d11dfb046ae0cp-3,
                  0x1.ba49b180aba42p+0, -0x1.85b80c0409aafp+4, 0x1.0fb6086c4cc27p+9,
                  -0x1.01744c370ba23p+14, 0x1.0cdb9ca58621ep+19, -0x1.e78d02c6e674bp+23,
                  0x1.2e7bdb0b4fed9p+28, -0x1.69514390971afp+31);
}

MATH double i0_small(double x) {
    return horner(x, 0x1p+0, 0x1p-2, 0x1.fffffffffffe5p-7, 0x1.c71c71c71d29dp-12,
                  0x1.c71c71c6ce231p-18, 0x1.2345679caab9ap-24, 0x1.02e85674f5373p-31,
                  0x1.522c4806004e8p-39, 0x1.51ba1fe5b36bcp-47, 0x1.1897121a1c4f2p-55);
}

MATH double i0_scaled(double x) {
    if (x < 0x1p-4)
        return horner(sum(x, -0x1p-5), 0x1.9a2444cad63c4p-2, 0x1.a7a0f52d8b213p-5,
                      0x1.fd45ca44d047p-6, 0x1.25cd11c2a1ef7p-5, 0x1.02d40ebc878ffp-4,
                      0x1.3a0893892bb41p-3, 0x1.ef65ebd15f355p-2, 0x1.eaafe428ce821p+0,
                      0x1.2a41ab19ee5a9p+3, 0x1.a10cae054671ap+5, 0x1.5cb3fc730581p+8,
                      0x1.3b9bdc5335843p+12, 0x1.c4b3d3c74522p+15);
    if (x < 0x1p-3)
        return horner(sum(x, -0x1.8p-4), 0x1.9d95f3db6c2d7p-2, 0x1.cb893ff82f002p-5,
                      0x1.4669d4382bfcfp-5, 0x1.fddc939231001p-5, 0x1.782a348048d05p-3,
                      0x1.c6382df19138dp-1, 0x1.e2539d0876832p+1, -0x1.31b59ca7c7bb4p+4,
                      -0x1.fe378d9219dacp+8, -0x1.7df47f533b9eep+10, 0x1.407042e1ce8d6p+15,
                      0x1.8109c1f7e8d39p+17, -0x1.d35d9e1e63778p+21, -0x1.630ad0e11a5edp+23,
                      0x1.1cbeeb33e7824p+28);
    if (x < 0x1p-2)
        return horner(sum(x, -0x1.8p-3), 0x1.a36701c1e0ad8p-2, 0x1.0e9b1d2f9ea5cp-4,
                      0x1.212b6d15652e9p-4, 0x1.0e5dc4d609a44p-3, -0x1.cbb7da8592266p-3,
                      -0x1.78206376c76e9p+1, 0x1.48c5a2abdc1fep+1, 0x1.ccb9fd01ef056p+5,
                      -0x1.6e33b56d22698p+7, -0x1.5e89e17a33e25p+9, 0x1.b0af9d81aa0e4p+12,
                      -0x1.d448947d24fe6p+13, -0x1.5b952c75b7982p+16, 0x1.a170fb82822b4p+19,
                      -0x1.5873950a05f28p+21, -0x1.3ff6d0163bff2p+22, 0x1.8c874f04bbb65p+26,
                      -0x1.67bdcaee93c47p+28);
    return horner(sum(x, -0x1.8p-2), 0x1.b2d9e4414f1c2p-2, 0x1.7999b62cda8c8p-4,
                  0x1.082c6df72bea6p-5, -0x1.a9318ff2670d7p-3, -0x1.bd0aaa08ee9c4p-6,
                  0x1.e2c4a9cd996adp-1, -0x1.d34538842ac2ap+0, -0x1.8c9bed50c4142p-3,
                  0x1.4b45353b3a90bp+3, -0x1.fa49a9637d75bp+4, 0x1.7e47dbe0477b8p+5,
                  0x1.db02807dc3d4fp+3, -0x1.528ec13c97583p+8, 0x1.2a7c62ade30ep+10,
                  -0x1.4cd1c66f644a1p+11, 0x1.018df5a3dd435p+12, 0x1.9c9864cf5a07dp+10,
                  -0x1.befd7262e0f4ep+15, 0x1.3b404f7bb8223p+17);
}

MATH double j1_small(double x) {
    return horner(x, 0x1p-1, -0x1.fffffffffffa3p-5, 0x1.5555555552077p-9, -0x1.c71c71c43b156p-15,
                  0x1.6c16c02f3855dp-21, -0x1.845bf5afe37d3p-28, 0x1.27be6166e1fep-35,
                  -0x1.47a9753f63bdap-43);
}

MATH double j1_middle(double x) {
    if (x < 0x1.8p+1)
        return horner(sum(x, -0x1.2p+1), 0x1.18c50c47440ddp-1, -0x1.49acaa2116f52p-3,
                      -0x1.795b6928a753p-3, 0x1.c2393af9090ffp-6, 0x1.8bfcef0476bbap-7,
                      -0x1.50f9806a83177p-10, -0x1.64eb663967debp-12, 0x1.dd076366ab7e9p-16,
                      0x1.669c7de7bbfb7p-18, -0x1.8bc4fc0366774p-22, -0x1.cbb3ccece0212p-25,
                      0x1.b0972eb06d514p-29, 0x1.94a47d6107cfcp-32, -0x1.4ef000e24c152p-36);
    if (x < 0x1.3p+2)
        return (sum(x, -0x1.ea75575af6f09p+1) - -0x1.60155a9d1b256p-53) *
               horner(sum(x, -0x1.fp+1), -0x1.99fe5a957d37p-2, 0x1.d42e57fc0cbafp-5,
                      0x1.afd296bf4dc4bp-5, -0x1.6c953e014b92cp-8, -0x1.1f9345f1ff9e9p-9,
                      0x1.8736de952971bp-13, 0x1.7ba7eddd1f31dp-15, -0x1.b1ed5c7da8292p-19,
                      -0x1.2c8057e6d3d6fp-21, 0x1.286c3bde5b6fp-25, 0x1.3d6c40e59e3cep-28,
                      -0x1.13816e717d21cp-32, -0x1.d9fd7ad2a77fcp-36, 0x1.70f5185661bb5p-40);
    if (x < 0x1.9p+2)
        return horner(sum(x, -0x1.6p+2), -0x1.5da1fac37d47bp-2, 0x1.c47de19a97635p-5,
                      0x1.47ca6cd150aaap-3, -0x1.20944ba66c678p-6, -0x1.7540825537a7cp-7,
                      0x1.0934009594ecfp-10, 0x1.592d7c0f7c5bp-12, -0x1.9f84da3bc7994p-16,
                      -0x1.5d75b3636e118p-18, 0x1.6dde55a243a0ap-22, 0x1.c053651edbb2p-25,
                      -0x1.9f9f3d3163cc4p-29, -0x1.89dd7a5ed8c55p-32, 0x1.491d0f3cf8362p-36);
    return (sum(x, -0x1.c0ff5f3b4725p+2) - -0x1.b226d9d243827p-54) *
           horner(sum(x, -0x1.c8p+2), 0x1.3059cee00b18p-2, -0x1.026914eaa1e59p-5,
                  -0x1.7723ea0dc2a04p-5, 0x1.087a6f27a057bp-8, 0x1.09f0affb9aedap-9,
                  -0x1.43cc6554deb2cp-13, -0x1.686b6ae283877p-15, 0x1.83372764c17ebp-19,
                  0x1.20649a283e43bp-21, -0x1.1567f9113b541p-25, -0x1.31cb4cb71ea9cp-28,
                  0x1.0a4aaec98fdep-32, 0x1.c8ce31bd8bdd4p-36, -0x1.6c613c18aaa4cp-40);
}

MATH double y1_small(double x) {
    return horner(x, -0x1.91866143cbc8ap-3, 0x1.bd3975c75b391p-5, -0x1.835b97891925ap-9,
                  0x1.2c7dbf9092396p-14, -0x1.0a7739d41f251p-20, 0x1.3171e1f53088fp-27);
}

MATH double y1_middle(double x) {
    if (x < 0x1.8p-1)
        return horner(sum(x, -0x1.4p-1), -0x1.3797262d3470dp+0, 0x1.ab7e1edefaf99p+0,
                      -0x1.24846fb79f3ccp+1, 0x1.01bf3f4fa51d7p+2, -0x1.a594eab8457a5p+2,
                      0x1.529f454281f94p+3, -0x1.0fae29b3f98c6p+4, 0x1.b379b640de31p+4,
                      -0x1.5cc6c825ebc83p+5, 0x1.173b203a7de41p+6, -0x1.bf023cffe4326p+6,
                      0x1.65ef89345f974p+7, -0x1.1e714f517766bp+8, 0x1.c3e8a5fbfa589p+8,
                      -0x1.6965a92a4a3d5p+9, 0x1.5c9b9d8a3a133p+10, -0x1.17b23c7a09285p+11);
    if (x < 0x1.8p+0)
        return horner(sum(x, -0x1.2p+0), -0x1.5b54eb93cedd3p-1, 0x1.90937ad227a3cp-1,
                      -0x1.1b2bbd4fee367p-2, 0x1.44021de6cf913p-2, -0x1.616d3b6e3b7ccp-2,
                      0x1.3abcb511900a8p-2, -0x1.17fc5acd4c8fap-2, 0x1.f4b78113f238cp-3,
                      -0x1.bebd393891295p-3, 0x1.8e0c407ba07ebp-3, -0x1.626aaab69b3a7p-3,
                      0x1.3b6e3a14eed15p-3, -0x1.18b768496ccf2p-3, 0x1.f36236982cb3cp-4,
                      -0x1.ba4a66dc48adbp-4, 0x1.899a8e74f9696p-4, -0x1.6dd4b7f047fa2p-4,
                      0x1.43b9abc2e8a61p-4, -0x1.9849ac3fc6ceep-5, 0x1.74d6a223fc43ap-5,
                      -0x1.9fcaafa6fe2f7p-4, 0x1.6afe92c5a5e5p-4);
    if (x < 0x1.8p+1)
        return (sum(x, -0x1.193bed4dff243p+1) - -0x1.bd1e50d219bfdp-55) *
               horner(sum(x, -0x1.2p+1), 0x1.07634b7742d54p-1, -0x1.f3cf837d8938p-4,
                      -0x1.126956344ae18p-5, -0x1.b043df1a480c6p-9, 0x1.bc423ab509022p-8,
                      -0x1.2b7dcd4f96cddp-9, 0x1.d57e520c0237bp-11, -0x1.b846becb41231p-12,
                      0x1.8f0f1b5edf6c4p-13, -0x1.6400e1a92ebdcp-14, 0x1.3dbc6b6e12ab6p-15,
                      -0x1.1b75f8085ae6fp-16, 0x1.f9772367b802ep-18, -0x1.c253e069bf22dp-19,
                      0x1.8f3b9794903d5p-20, -0x1.63042f5f50037p-21, 0x1.4afcfce2308bbp-22,
                      -0x1.28992b3daf9ddp-23, 0x1.70bb622ad48p-25, -0x1.3acf52a58d87bp-26,
                      0x1.798935cabd7b8p-26, -0x1.58ae63a195d02p-27);
    if (x < 0x1.3p+2)
        return horner(sum(x, -0x1.fp+1), 0x1.a392128ee4f97p-2, -0x1.277f1ee9ae1cdp-4,
                      -0x1.749064928a04ap-3, 0x1.84b04c13691d2p-6, 0x1.74654e08ec7a4p-7,
                      -0x1.0353688a713f6p-10, -0x1.8d03ff05a7f47p-12, 0x1.3a4eee7461534p-15,
                      0x1.43848d9346b5dp-19, 0x1.b6a2061fba4b9p-22, -0x1.0fb8a72028994p-22,
                      0x1.db189875f7d88p-25, -0x1.c774cbf5efd55p-27, 0x1.e4469ae195eccp-29,
                      -0x1.ebe75564a1dd9p-31, 0x1.fc64e858fd145p-33, -0x1.585295d6a5e09p-34,
                      0x1.670f3cd163207p-36);
    if (x < 0x1.9p+2)
        return (sum(x, -0x1.5b7fe4e87b02ep+2) - 0x1.dfe7bac228e8cp-52) *
               horner(sum(x, -0x1.6p+2), -0x1.59f8ff9e374e6p-2, 0x1.3ae4cf58073fbp-5,
                      0x1.99a770a1f9597p-5, -0x1.38118d892fa24p-8, -0x1.14b2a9f184719p-9,
                      0x1.5bf2ac1c5123ep-13, 0x1.794529d189697p-15, -0x1.a8ffe57644aaap-19,
                      -0x1.1c0bb6fdb891bp-21, 0x1.f8005ec6f6248p-26, 0x1.6c1d1d8bbee0bp-28,
                      -0x1.a73932e55233ap-32, 0x1.971ca0af24e22p-41, -0x1.06a351d369e6p-38);
    return horner(sum(x, -0x1.c8p+2), -0x1.31634c843a224p-2, 0x1.b65b7db84c2d7p-5,
                  0x1.23ae87fefae6fp-3, -0x1.ea0dd546d4b84p-7, -0x1.5ee4346d6bd46p-7,
                  0x1.e1569ad2be204p-11, 0x1.4ae0b0ee625d5p-12, -0x1.8554b226bff2bp-16,
                  -0x1.53b96833d72d5p-18, 0x1.6224c3b586e1bp-22, 0x1.b33e1b78e821ap-25,
                  -0x1.93161943a5344p-29, -0x1.8982e487a63bcp-32, 0x1.4ffbd8157981fp-36,
                  0x1.d69999f47116bp-40);
}

MATH double hankel_p1(double x) {
    return horner(x, 0x1.0000000000003p+0, 0x1.dfffffff4d928p-4, -0x1.274ffce731b34p-3,
                  0x1.5a67a60d03c3p-1, -0x1.b7f6af1b01b7fp+2, 0x1.dc0007991418ep+6,
                  -0x1.633cc98b14a45p+11, 0x1.15504aa75dec3p+16, -0x1.4af79041fab45p+20,
                  0x1.90dc978e74efap+23);
}

MATH double hankel_q1(double x) {
    return horner(x, 0x1.7fffffffffff1p-2, -0x1.a3ffffff063b7p-4, 0x1.1c3cfd5b83eb8p-2,
                  -0x1.fe55474d09b73p+0, 0x1.b396e1c8ea89ep+4, -0x1.29ba5530da26dp+9,
                  0x1.16a0bce3ed979p+14, -0x1.20e84d1408e11p+19, 0x1.04f68333dc9a7p+24,
                  -0x1.4327eea3d424fp+28, 0x1.8192aa8a7458bp+31);
}

MATH double i1_small(double x) {
    return horner(x, 0x1p-1, 0x1.ffffffffffff1p-5, 0x1.5555555555bafp-9, 0x1.c71c71c6d928bp-15,
                  0x1.6c16c1824768bp-21, 0x1.845c81dde8247p-28, 0x1.27e6bf7894256p-35,
                  0x1.51b911394309bp-43, 0x1.3bc94427b7416p-51);
}

MATH double i1_scaled(double x) {
    if (x < 0x1p-4)
        return horner(sum(x, -0x1p-5), 0x1.93ae76b00177p-2, -0x1.38a200a5fb716p-3,
                      -0x1.a179cca805986p-5, -0x1.947d7ad84c833p-5, -0x1.47243ae2228e8p-4,
                      -0x1.792d36d081cf3p-3, -0x1.1f8d56af2cfd7p-1, -0x1.15ef8ca627b47p+1,
                      -0x1.4bb35de25c9a3p+3, -0x1.c9ec98cfdc221p+5, -0x1.79fb71b8683abp+8,
                      -0x1.506fb0a23fbefp+12, -0x1.e12b370a81c1dp+15);
    if (x < 0x1p-3)
        return horner(sum(x, -0x1.8p-4), 0x1.89b1add3254e2p-2, -0x1.470fe5abaa63fp-3,
                      -0x1.01052113ef9dbp-4, -0x1.4ee22c1f58e76p-4, -0x1.c1904f21e48c7p-3,
                      -0x1.02ea2ed08eb69p+0, -0x1.167da0bd877ddp+2, 0x1.240ce8a315b6p+4,
                      0x1.0f8ae9994b1ep+9, 0x1.cbf791905314bp+10, -0x1.49bbda0500f85p+15,
                      -0x1.b7ee7e3760131p+17, 0x1.dd1098187c69p+21, 0x1.9c5c1392c0f3bp+23,
                      -0x1.2321bc1cd62d1p+28);
    if (x < 0x1p-2)
        return horner(sum(x, -0x1.8p-3), 0x1.79b47c9608785p-2, -0x1.65b054d6fb198p-3,
                      -0x1.a1c1aa41425e8p-4, -0x1.63f4f0ae8c07ap-3, 0x1.808810e746fe4p-3,
                      0x1.a851655294875p+1, -0x1.7667fc55c4a42p+0, -0x1.00badcfcaca25p+6,
                      0x1.5a8ae8c634282p+7, 0x1.aaa200eff06c2p+9, -0x1.c473560cda4c7p+12,
                      0x1.98f54e6940406p+13, 0x1.989529eb6ea33p+16, -0x1.b3cde0d6f9a4ep+19,
                      0x1.43887681d9b6cp+21, 0x1.b343bc6fe581ap+22, -0x1.9bb0156bff868p+26,
                      0x1.577a0c608aa92p+28);
    return horner(sum(x, -0x1.8p-2), 0x1.540aa20d7c97bp-2, -0x1.b9a0364b49523p-3,
                  -0x1.2a74059b93c81p-4, 0x1.dd663a2625b59p-3, 0x1.f82a886d174c9p-4,
                  -0x1.1b83b1a5d7005p+0, 0x1.bc3fcc7782c44p+0, 0x1.13d19d6d67cf7p+0,
                  -0x1.867a95d763d4p+3, 0x1.057f9d67dd5ap+5, -0x1.4db50d3c6ba1fp+5,
                  -0x1.4337ef11b03b1p+5, 0x1.8ad1abb752165p+8, -0x1.3a89671edb0d7p+10,
                  0x1.4419dbc6a0adap+11, -0x1.ac1515cddc692p+11, -0x1.057d5a55468c4p+12,
                  0x1.df0341f272d71p+15, -0x1.39b420c733556p+17);
}

} // namespace math
