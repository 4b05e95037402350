use super::*;
use crate::base::budget::Budget;
use crate::base::files::MemoryFiles;
use crate::base::symbol::Symbol;
use crate::graphics::bitmap::{Bitmap, MipLevel};
use crate::graphics::image::{LoadedImage, decode_photo, load_image};
use crate::graphics::text::{TextStyle, shape};

/// A value that reports the given heap size.
struct Weighted<const IS_MEDIA: bool>(usize);

impl<const IS_MEDIA: bool> Resource for Weighted<IS_MEDIA> {
    const PARTITION: Partition = if IS_MEDIA { Partition::Media } else { Partition::Computed };

    fn byte_size(&self) -> usize {
        self.0
    }
}

fn create_files(path: &str, grey: u8) -> Arc<MemoryFiles> {
    let png = Bitmap::from_fn(2, 2, |_, _| [grey, grey, grey, 255]).to_png();
    Arc::new(MemoryFiles::default().with(path, png))
}

fn load_bitmap(resources: &Resources, path: &str, budget: &mut Budget) -> Result<Arc<Bitmap>> {
    let LoadedImage::Photo(photo) = load_image(resources, path, budget)? else {
        panic!("`{path}` is not a photo")
    };
    decode_photo(resources, path, &photo, MipLevel::FULL, budget)
}

#[test]
fn a_reload_decodes_only_changed_content() {
    let first = Resources::new(create_files("a.png", 1));
    let budget = &mut Budget::new(&Default::default());
    let mut load = |resources: &Resources, path| load_bitmap(resources, path, budget).unwrap();
    let bitmap = load(&first, "a.png");
    assert!(Arc::ptr_eq(&bitmap, &load(&first.reload(create_files("b.png", 1)), "b.png")));
    let changed = load(&first.reload(create_files("a.png", 2)), "a.png");
    assert_eq!(changed.pixel(0, 0), [2, 2, 2, 255]);
}

#[test]
fn each_revision_is_charged_once_for_an_image() {
    // Decoding this costs more than the interval at which a `Budget` checks its limit.
    let png = Bitmap::from_fn(512, 512, |_, _| [0, 0, 0, 255]).to_png();
    let files = Arc::new(MemoryFiles::default().with("a.png", png));
    let first = Resources::new(files.clone());
    let is_charged = |resources: &Resources| {
        let exhausted_budget = &mut Budget::new(&Default::default());
        exhausted_budget.charge(limits::OPERATIONS as usize).unwrap();
        load_bitmap(resources, "a.png", exhausted_budget).is_err()
    };
    let revisions = [&first, &first, &first.reload(files)];
    assert_eq!(revisions.map(is_charged), [true, false, true]);
}

#[test]
fn layouts_stay_within_the_budget_and_do_not_evict_media() {
    let resources = Resources::new(create_files("a.png", 1));
    let oversized = || resources.get_or_compute(0, || Weighted::<true>(2 * limits::CACHE_BYTES));
    let media = oversized();
    let layout =
        |key| Arc::downgrade(&resources.get_or_compute(key, || Weighted::<false>(1 << 20)));
    let layouts = Vec::from_iter((0..2000).map(layout));
    assert!(layouts.iter().filter(|layout| layout.strong_count() > 0).count() <= 32);
    assert!(Arc::ptr_eq(&media, &oversized()));
}

#[test]
fn the_manifest_lists_missing_files_and_notifies_once_per_path() {
    let resources = Resources::new(create_files("a.png", 1));
    let (sender, notifications) = std::sync::mpsc::channel();
    resources.set_read_listener(move || sender.send(()).unwrap());
    for (path, limit, is_ok) in
        [("a.png", 1, false), ("a.png", 999, true), ("a.png", 1, false), ("b.png", 999, false)]
    {
        assert_eq!(resources.read(path, limit).is_ok(), is_ok, "{path}, {limit}");
    }
    let files = resources.manifest().files;
    assert!(files["a.png"].contents.is_ok() && files["b.png"].contents.is_err());
    assert_eq!(notifications.try_iter().count(), 2);
}

#[test]
fn font_tracking_records_text_that_was_cached_before() {
    let (resources, style) =
        (Resources::new(create_files("a.png", 1)), TextStyle::new(Symbol::new("en")));
    let tracked = resources.with_font_tracking();
    [&resources, &tracked].into_iter().for_each(|resources| drop(shape(resources, "ab", &style)));
    assert_eq!(tracked.manifest().fonts.characters, ['a', 'b'].into());
    assert!(resources.manifest().fonts.characters.is_empty());
}
