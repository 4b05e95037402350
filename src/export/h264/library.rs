//! OpenH264 through its raw interface. The safe one cannot turn deblocking off, change the
//! quantiser between frames, or reach the largest sizes.

use std::ops::Range;
use std::ptr;

use openh264::OpenH264API;
use openh264::encoder::{Encoder, EncoderConfig, RateControlMode, VuiConfig};
use openh264::formats::YUVBuffer;
use openh264_sys2::{
    ASP_1x1, ENCODER_OPTION_SVC_ENCODE_PARAM_EXT, LEVEL_UNKNOWN, LOW_COMPLEXITY, SEncParamExt,
    SFrameBSInfo, SM_RASTER_SLICE, SSourcePicture, videoFormatI420,
};

use crate::base::diagnostic::{Diagnostic, DiagnosticCode, Result};
use crate::export::frame_rate::FrameRate;
use crate::export::yuv::YuvPlanes;

pub struct RawEncoder {
    encoder: Encoder,
    parameters: SEncParamExt,
    first_row: usize,
}

impl RawEncoder {
    /// It encodes only the pixel `rows` of each frame, as slices of `slice_sizes` macroblocks.
    pub fn new(width: u32, rows: Range<u32>, rate: FrameRate, slice_sizes: &[u32]) -> Result<Self> {
        // On drawings, the detectors and the mode for screen content cost more than they save.
        let config = EncoderConfig::new()
            .rate_control_mode(RateControlMode::Off)
            .skip_frames(false)
            .scene_change_detect(false)
            .background_detection(false)
            .adaptive_quantization(false)
            .num_threads(1)
            .vui(VuiConfig::srgb().full_range(false));
        let mut encoder =
            Encoder::with_api_config(OpenH264API::from_source(), config).map_err(encoder_error)?;
        // OpenH264 initialises on the first frame, and reinitialises when the size changes.
        let other_width = if width == 16 { 32 } else { 16 };
        encoder.encode(&YUVBuffer::new(other_width, 16)).map_err(encoder_error)?;
        let mut parameters = SEncParamExt::default();
        let pointer = (&raw mut parameters).cast();
        // SAFETY: this option is an `SEncParamExt`.
        check_status(unsafe {
            encoder.raw_api().get_option(ENCODER_OPTION_SVC_ENCODE_PARAM_EXT, pointer)
        })?;

        let (width, height, fps) = (width as i32, rows.len() as i32, rate.fps() as f32);
        (parameters.iPicWidth, parameters.iPicHeight) = (width, height);
        parameters.fMaxFrameRate = fps;
        parameters.iComplexityMode = LOW_COMPLEXITY;
        parameters.iNumRefFrame = 1;
        // Deblocking would blur a drawing's edges.
        parameters.iLoopFilterDisableIdc = 1;
        let layer = &mut parameters.sSpatialLayers[0];
        (layer.iVideoWidth, layer.iVideoHeight, layer.fFrameRate) = (width, height, fps);
        (layer.bAspectRatioPresent, layer.eAspectRatio) = (true, ASP_1x1);
        layer.uiLevelIdc = LEVEL_UNKNOWN;
        if slice_sizes.len() > 1 {
            let slices = &mut layer.sSliceArgument;
            (slices.uiSliceMode, slices.uiSliceNum) = (SM_RASTER_SLICE, slice_sizes.len() as u32);
            slices.uiSliceMbNum[..slice_sizes.len()].copy_from_slice(slice_sizes);
        }
        Ok(Self { encoder, parameters, first_row: rows.start as usize })
    }

    /// Encodes one frame and returns its NAL units, without start codes.
    pub fn encode(&mut self, planes: &YuvPlanes, quantiser: u8) -> Result<Vec<Vec<u8>>> {
        let (width, height) = (self.parameters.iPicWidth, self.parameters.iPicHeight);
        let [y, u, v] = planes.as_slices();
        let start = self.first_row * width as usize;
        let [y, u, v] = [&y[start..], &u[start / 4..], &v[start / 4..]];
        assert!(y.len() >= width as usize * height as usize);
        let picture = SSourcePicture {
            iColorFormat: videoFormatI420,
            iStride: [width, width / 2, width / 2, 0],
            pData: [y.as_ptr(), u.as_ptr(), v.as_ptr(), ptr::null()].map(<*const u8>::cast_mut),
            iPicWidth: width,
            iPicHeight: height,
            ..SSourcePicture::default()
        };
        // SAFETY: the safe wrapper is not used again, so its cached state cannot become stale.
        let api = unsafe { self.encoder.raw_api() };
        self.parameters.sSpatialLayers[0].iDLayerQp = quantiser.into();
        let parameters = (&raw mut self.parameters).cast();
        // SAFETY: this option is an `SEncParamExt`.
        check_status(unsafe { api.set_option(ENCODER_OPTION_SVC_ENCODE_PARAM_EXT, parameters) })?;
        let mut coded = SFrameBSInfo::default();
        // SAFETY: the planes have at least the stated size, and are only read.
        check_status(unsafe { api.encode_frame(&raw const picture, &raw mut coded) })?;

        const START_CODE: usize = 4;
        let mut units = Vec::new();
        for layer in &coded.sLayerInfo[..coded.iLayerNum as usize] {
            let mut start = layer.pBsBuf;
            for index in 0..layer.iNalCount as usize {
                // SAFETY: until the next call, a layer's buffer holds its units end to end.
                unsafe {
                    let length = *layer.pNalLengthInByte.add(index) as usize;
                    units.push(std::slice::from_raw_parts(start, length)[START_CODE..].to_vec());
                    start = start.add(length);
                }
            }
        }
        Ok(units)
    }
}

fn check_status(code: i32) -> Result<()> {
    if code == 0 { Ok(()) } else { Err(encoder_error(format!("error {code}"))) }
}

pub fn encoder_error(reason: impl std::fmt::Display) -> Diagnostic {
    Diagnostic::error(DiagnosticCode::Export, format!("the H.264 encoder failed: {reason}"))
        .help("choose `webm`, which uses another")
}
