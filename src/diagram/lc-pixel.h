/* Arithmetic on premultiplied ARGB pixels. Alphas go from 0 to 255. */
#pragma once

#include "base/lc-base.h"

LC_ALWAYS_INLINE guint32 lc_pixel_fade(guint32 pixel, guint32 alpha)
{
    alpha += alpha >> 7;
    return ((pixel & 0xff00ff) * alpha >> 8 & 0xff00ff) | ((pixel >> 8 & 0xff00ff) * alpha & 0xff00ff00);
}

LC_ALWAYS_INLINE guint32 lc_pixel_over(guint32 upper, guint32 lower)
{
    return upper + lc_pixel_fade(lower, 255 - (upper >> 24));
}
