//! Converts pixels from a file's colour space to sRGB.

use std::io::Cursor;

use moxcms::{
    Chromaticity, CicpProfile, ColorPrimaries, ColorProfile, DataColorSpace, Layout,
    MatrixCoefficients, ToneReprCurve, XyY,
};

/// Bounds the scratch buffer of a conversion.
const CHUNK_BYTES: usize = 64 << 10;

/// The profile from the first of the chunks `cICP`, `iCCP`, `sRGB`, and `gAMA` with `cHRM`.
pub fn read_png_profile(bytes: &[u8]) -> Option<ColorProfile> {
    let reader = png::Decoder::new(Cursor::new(bytes)).read_info().ok()?;
    let info = reader.info();
    if let Some(code_points) = info.coding_independent_code_points {
        return Some(ColorProfile::new_from_cicp(CicpProfile {
            color_primaries: code_points.color_primaries.try_into().ok()?,
            transfer_characteristics: code_points.transfer_function.try_into().ok()?,
            matrix_coefficients: MatrixCoefficients::Identity,
            full_range: code_points.is_video_full_range_image,
        }));
    }
    if let Some(icc_profile) = &info.icc_profile {
        return ColorProfile::new_from_slice(icc_profile).ok();
    }
    let gamma = info.gama_chunk.filter(|_| info.srgb.is_none())?.into_value();
    let mut profile = ColorProfile::new_srgb();
    profile.cicp = None;
    if let Some(png::SourceChromaticities { white, red, green, blue }) = info.chrm_chunk {
        let [white, red, green, blue] = [white, red, green, blue]
            .map(|(x, y)| Chromaticity { x: x.into_value(), y: y.into_value() });
        let white_point = XyY { x: white.x.into(), y: white.y.into(), yb: 1.0 };
        profile.update_rgb_colorimetry(white_point, ColorPrimaries { red, green, blue });
    }
    // Encoders write a gamma of 1 / 2.2 to mean sRGB.
    if gamma > 0.0 && (gamma * 2.2 - 1.0).abs() > 0.05 {
        let curve = Some(ToneReprCurve::Parametric(vec![1.0 / gamma]));
        (profile.red_trc, profile.green_trc) = (curve.clone(), curve.clone());
        profile.blue_trc = curve;
    }
    Some(profile)
}

/// Converts straight RGBA `pixels` in place. Does nothing unless `profile` is for RGB or grey.
pub fn convert_to_srgb(profile: &ColorProfile, pixels: &mut [u8]) {
    match profile.color_space {
        DataColorSpace::Gray => convert_grey(profile, pixels),
        DataColorSpace::Rgb => convert_rgb(profile, pixels),
        _ => None,
    };
}

fn convert_rgb(profile: &ColorProfile, pixels: &mut [u8]) -> Option<()> {
    let convert = create_converter(profile, Layout::Rgba, Layout::Rgba)?;
    // Most profiles describe sRGB itself. Skipping those keeps the file's values exact.
    let probe_colour = |index: u8| [index % 6 * 51, index / 6 % 6 * 51, index / 36 * 51, 255];
    let probes = Vec::from_iter((0..216).flat_map(probe_colour));
    let mut buffer = vec![0; CHUNK_BYTES];
    convert(&probes, &mut buffer[..probes.len()])?;
    if probes.iter().zip(&buffer).all(|(before, &after)| before.abs_diff(after) <= 1) {
        return None;
    }
    pixels.chunks_mut(CHUNK_BYTES).try_for_each(|chunk| {
        let converted = &mut buffer[..chunk.len()];
        convert(chunk, converted)?;
        chunk.copy_from_slice(converted);
        Some(())
    })
}

fn convert_grey(profile: &ColorProfile, pixels: &mut [u8]) -> Option<()> {
    let (ramp, mut table) = (Vec::from_iter(0..=255), [[0; 3]; 256]);
    create_converter(profile, Layout::Gray, Layout::Rgb)?(&ramp, table.as_flattened_mut())?;
    for channel in pixels.as_chunks_mut::<4>().0.iter_mut().flat_map(|pixel| &mut pixel[..3]) {
        *channel = table[usize::from(*channel)][1];
    }
    Some(())
}

/// Converts a JPEG's CMYK `samples`, in which 255 means no ink, to RGB.
pub fn convert_cmyk(mut samples: Vec<u8>, profile: Option<&ColorProfile>) -> Vec<u8> {
    samples.iter_mut().for_each(|sample| *sample = 255 - *sample);
    let mut rgb = vec![0; samples.len() / 4 * 3];
    // In moxcms, `Layout::Rgba` stands for any four channels.
    let converted = profile
        .filter(|profile| profile.color_space == DataColorSpace::Cmyk)
        .and_then(|profile| create_converter(profile, Layout::Rgba, Layout::Rgb))
        .and_then(|convert| convert(&samples, &mut rgb));
    if converted.is_none() {
        for (pixel, inks) in rgb.as_chunks_mut().0.iter_mut().zip(samples.as_chunks().0) {
            let [cyan, magenta, yellow, black] = inks.map(|ink: u8| u32::from(255 - ink));
            *pixel = [cyan, magenta, yellow].map(|channel| ((channel * black + 127) / 255) as u8);
        }
    }
    rgb
}

fn create_converter(
    profile: &ColorProfile,
    input: Layout,
    output: Layout,
) -> Option<impl Fn(&[u8], &mut [u8]) -> Option<()> + use<>> {
    let srgb = ColorProfile::new_srgb();
    let transform = profile.create_transform_8bit(input, &srgb, output, Default::default()).ok()?;
    Some(move |source: &[u8], target: &mut [u8]| transform.transform(source, target).ok())
}
