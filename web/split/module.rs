//! Reads a WebAssembly module that was linked with `--emit-relocs`.

use std::collections::BTreeMap;
use std::ops::Range;

use wasm_encoder::Encode;
use wasmparser::{
    BinaryReader, KnownCustom, Linking, Parser, Payload, RelocationEntry, RelocationType,
    SymbolFlags, SymbolInfo,
};

/// Each range indexes the module's bytes.
#[derive(Default)]
pub struct LinkedModule<'a> {
    pub bytes: &'a [u8],
    /// The id and contents of each section but the custom ones.
    pub sections: Vec<(u8, Range<usize>)>,
    /// The bodies, by function index. The player imports no function.
    pub functions: Vec<Range<usize>>,
    pub exported_functions: Vec<usize>,
    pub symbols: Vec<Symbol<'a>>,
    /// Those of the code and the data, by position.
    pub relocations: BTreeMap<usize, RelocationEntry>,
}

pub struct Symbol<'a> {
    pub name: &'a str,
    /// Empty unless it is a function or initialised data.
    pub range: Range<usize>,
}

fn convert_range(range: Range<u64>) -> Range<usize> {
    range.start as usize..range.end as usize
}

impl<'a> LinkedModule<'a> {
    pub fn parse(bytes: &'a [u8]) -> wasmparser::Result<Self> {
        let mut module = Self { bytes, ..Self::default() };
        let mut segment_starts = Vec::new();
        for payload in Parser::new(0).parse_all(bytes) {
            let payload = payload?;
            let section = payload.as_section().filter(|&(id, _)| id != 0);
            module.sections.extend(section.map(|(id, range)| (id, convert_range(range))));
            match payload {
                Payload::ImportSection(_) => panic!("the web player must import nothing"),
                Payload::CodeSectionEntry(body) => {
                    module.functions.push(convert_range(body.range()))
                }
                Payload::ExportSection(exports) => {
                    for export in exports {
                        let export = export?;
                        if export.kind == wasmparser::ExternalKind::Func {
                            module.exported_functions.push(export.index as usize);
                        }
                    }
                }
                Payload::DataSection(segments) => {
                    for segment in segments {
                        let segment = segment?;
                        segment_starts.push(segment.range.end as usize - segment.data.len());
                    }
                }
                Payload::CustomSection(custom) => {
                    module.add_custom(custom.as_known(), &segment_starts)?
                }
                _ => {}
            }
        }
        Ok(module)
    }

    /// The linker writes its custom sections after all others.
    fn add_custom(
        &mut self,
        section: KnownCustom<'a>,
        segment_starts: &[usize],
    ) -> wasmparser::Result<()> {
        match section {
            KnownCustom::Linking(subsections) => {
                for subsection in subsections {
                    let Linking::SymbolTable(table) = subsection? else { continue };
                    for info in table {
                        self.symbols.push(self.locate_symbol(info?, segment_starts));
                    }
                }
            }
            KnownCustom::Reloc(reader) => {
                let Some((_, target)) = self.sections.get(reader.section_index() as usize) else {
                    return Ok(());
                };
                for entry in reader.entries() {
                    let entry = entry?;
                    self.relocations.insert(target.start + entry.offset as usize, entry);
                }
            }
            _ => {}
        }
        Ok(())
    }

    fn locate_symbol(&self, info: SymbolInfo<'a>, segment_starts: &[usize]) -> Symbol<'a> {
        match info {
            SymbolInfo::Func { index, name: Some(name), .. } => {
                Symbol { name, range: self.functions[index as usize].clone() }
            }
            SymbolInfo::Data { name, symbol: Some(data), flags }
                if !flags.contains(SymbolFlags::ABSOLUTE)
                    && let Some(segment_start) = segment_starts.get(data.index as usize) =>
            {
                let start = segment_start + data.offset as usize;
                Symbol { name, range: start..start + data.size as usize }
            }
            _ => Symbol { name: "", range: 0..0 },
        }
    }

    /// The symbols to which the bytes in `range` refer, by index.
    pub fn list_references(&self, range: Range<usize>) -> impl Iterator<Item = usize> {
        let entries = self.relocations.range(range).map(|(_, entry)| entry);
        entries.filter(|it| it.ty != RelocationType::TypeIndexLeb).map(|it| it.index as usize)
    }

    /// The function `body` without the padding of its relocated integers, which the linker cannot
    /// remove while it emits relocations.
    pub fn compact_body(&self, body: Range<usize>) -> wasmparser::Result<Vec<u8>> {
        let (mut output, mut position) = (Vec::new(), body.start);
        for (&start, entry) in self.relocations.range(body.clone()) {
            output.extend_from_slice(&self.bytes[position..start]);
            position = start + entry.ty.extent();
            let mut reader = BinaryReader::new(&self.bytes[start..position], 0);
            match entry.ty {
                RelocationType::TableIndexSleb | RelocationType::MemoryAddrSleb => {
                    reader.read_var_i32()?.encode(&mut output)
                }
                _ => reader.read_var_u32()?.encode(&mut output),
            }
        }
        output.extend_from_slice(&self.bytes[position..body.end]);
        Ok(output)
    }
}
