//! Encodes machine variables as the explorer's cells, and hosts the VM on them.

use std::ops::Range;

use super::explore::Cells;
use crate::base::budget::Budget;
use crate::base::diagnostic::Result;
use crate::base::source::Span;
use crate::value::Value;
use crate::value::edit::{self, Edit};
use crate::value::select::{get_item, item_index};
use crate::vm::bytecode::Slot;
use crate::vm::host::Host;
use crate::vm::machine::{Domain, Machine, SUBSET_CELL_BITS, Variable, find_choice};

/// A variable or a part of one: its domain and its first cell.
#[derive(Clone, Copy)]
struct Region<'a>(&'a Domain, usize);

impl<'a> Region<'a> {
    fn item(self, index: &Value) -> Option<Self> {
        let (Domain::Array(item, length), Value::Number(_)) = (self.0, index) else { return None };
        Some(Self(item, self.1 + item_index(index, *length).ok()? * item.cell_count()))
    }

    fn items(self, item: &'a Domain, length: usize) -> impl Iterator<Item = Self> {
        let stride = item.cell_count();
        (0..length).map(move |index| Self(item, self.1 + index * stride))
    }

    fn get(self, cell: &mut impl FnMut(usize) -> u64) -> Value {
        match self.0 {
            Domain::Array(item, length) => {
                Value::list(self.items(item, *length).map(|item| item.get(cell)).collect())
            }
            Domain::List(item, _) => {
                let items = Self(self.0, self.1 + 1).items(item, cell(self.1) as usize);
                Value::list(items.map(|item| item.get(cell)).collect())
            }
            Domain::Subset(choices) => {
                let cells = Vec::from_iter((self.1..self.1 + self.0.cell_count()).map(cell));
                let members = choices.iter().enumerate().filter(|(index, _)| {
                    cells[index / SUBSET_CELL_BITS] >> (index % SUBSET_CELL_BITS) & 1 == 1
                });
                Value::list(members.map(|(_, choice)| choice.value().clone()).collect())
            }
            domain => domain.value_at(cell(self.1)),
        }
    }

    /// Stores `value`, unless it lies outside the domain.
    fn set(self, value: &Value, store: &mut impl FnMut(usize, u64)) -> bool {
        let Some(index) = self.0.index_of(value) else { return false };
        match (self.0, value) {
            (Domain::Array(item, length), Value::List(values)) => self
                .items(item, *length)
                .zip(values.iter())
                .all(|(item, value)| item.set(value, store)),
            (Domain::List(item, _), Value::List(values)) => {
                store(self.1, values.len() as u64);
                // Unused cells are zero, so that equal lists have equal bits.
                let first_unused = self.1 + 1 + values.len() * item.cell_count();
                (first_unused..self.1 + self.0.cell_count()).for_each(|cell| store(cell, 0));
                let items = Self(self.0, self.1 + 1).items(item, values.len());
                items.zip(values.iter()).all(|(item, value)| item.set(value, store))
            }
            (Domain::Subset(choices), Value::List(members)) => {
                let mut cells = vec![0; self.0.cell_count()];
                for index in members.iter().filter_map(|member| find_choice(choices, member)) {
                    cells[index / SUBSET_CELL_BITS] |= 1 << (index % SUBSET_CELL_BITS);
                }
                (self.1..).zip(cells).for_each(|(cell, bits)| store(cell, bits));
                true
            }
            _ => {
                store(self.1, index);
                true
            }
        }
    }
}

/// Appends the number of values of each of the cells of `domain`.
fn append_cell_sizes(domain: &Domain, sizes: &mut Vec<u64>) {
    match domain {
        Domain::Array(item, length) | Domain::List(item, length) => {
            sizes.extend(matches!(domain, Domain::List(..)).then_some(*length as u64 + 1));
            (0..*length).for_each(|_| append_cell_sizes(item, sizes));
        }
        Domain::Subset(choices) => {
            let firsts = (0..choices.len()).step_by(SUBSET_CELL_BITS);
            sizes.extend(firsts.map(|first| 1 << SUBSET_CELL_BITS.min(choices.len() - first)));
        }
        _ => sizes.push(domain.cardinality()),
    }
}

/// The mapping from the variables of some machines to cells.
pub struct Encoding<'a> {
    /// Each variable with its first cell, by its slot.
    by_slot: Vec<Option<(&'a Variable, usize)>>,
    /// The slots of all the variables, machine by machine.
    slots: Vec<usize>,
    /// The cells of each machine.
    pub machine_cells: Vec<Range<usize>>,
    pub sizes: Vec<u64>,
}

impl<'a> Encoding<'a> {
    pub fn new(machines: &[&'a Machine]) -> Self {
        let slots = machines.iter().map(|machine| machine.slots().end).max().unwrap_or(0);
        let (mut by_slot, mut sizes) = (vec![None; slots], Vec::new());
        let machine_cells = Vec::from_iter(machines.iter().map(|machine| {
            let first_cell = sizes.len();
            for (slot, variable) in machine.slots().zip(&machine.variables) {
                by_slot[slot] = Some((variable, sizes.len()));
                append_cell_sizes(&variable.domain, &mut sizes);
            }
            first_cell..sizes.len()
        }));
        let slots = machines.iter().flat_map(|machine| machine.slots()).collect();
        Self { by_slot, slots, machine_cells, sizes }
    }

    fn region(&self, slot: usize) -> Option<Region<'a>> {
        let (variable, first) = (*self.by_slot.get(slot)?)?;
        Some(Region(&variable.domain, first))
    }

    /// The first cell of the variable in `slot`.
    pub fn find_first_cell(&self, slot: usize) -> Option<usize> {
        Some(self.region(slot)?.1)
    }

    fn list_regions(&self) -> impl Iterator<Item = Region<'a>> {
        self.slots.iter().filter_map(|&slot| self.region(slot))
    }

    /// The cells for the values of the variables, machine by machine.
    pub fn encode<'v>(&self, values: impl IntoIterator<Item = &'v Value>) -> Vec<u64> {
        let mut cells = vec![0; self.sizes.len()];
        for (region, value) in self.list_regions().zip(values) {
            region.set(value, &mut |cell, index| cells[cell] = index);
        }
        cells
    }

    /// The inverse of [`Self::encode`].
    pub fn decode(&self, cells: &[u64]) -> Vec<Value> {
        self.list_regions().map(|region| region.get(&mut |cell| cells[cell])).collect()
    }
}

/// Reads and writes only the cells that the code asks for.
pub struct CellHost<'a> {
    encoding: &'a Encoding<'a>,
    cells: &'a mut Cells,
    /// The slots that have no cells, and the time, for a condition in a script.
    scene: (&'a [Value], f64),
    previous: usize,
    /// Variables outside their domains, which is allowed until the event ends: the slot, the
    /// value and the span of the last write.
    out_of_domain: Vec<(usize, Value, Span)>,
}

impl<'a> CellHost<'a> {
    pub fn new(encoding: &'a Encoding, cells: &'a mut Cells, scene: (&'a [Value], f64)) -> Self {
        Self { encoding, cells, scene, previous: 0, out_of_domain: Vec::new() }
    }

    /// Ends an accepted event. It is an error if a variable is still outside its domain.
    pub fn finish(self) -> Result<()> {
        for (slot, value, span) in self.out_of_domain.into_iter().rev() {
            let (variable, first) = self.encoding.by_slot[slot].expect("only cells are edited");
            let store = &mut |cell, index| self.cells.write(cell, index);
            if !Region(&variable.domain, first).set(&value, store) {
                return Err(variable.domain.out_of_domain_error(variable.name, &value).at(span));
            }
        }
        Ok(())
    }

    fn out_of_domain_index(&self, slot: Slot) -> Option<usize> {
        self.out_of_domain.iter().position(|position| position.0 == slot.index())
    }

    /// The part of a variable at `path`, if that is a part of its cells.
    fn region(&self, slot: Slot, path: &[Value]) -> Option<Region<'a>> {
        let whole = self
            .encoding
            .region(slot.index())
            .filter(|_| self.out_of_domain_index(slot).is_none())?;
        path.iter().try_fold(whole, Region::item)
    }

    fn get(&mut self, region: Region) -> Value {
        match self.previous {
            0 => region.get(&mut |cell| self.cells.read(cell)),
            _ => region.get(&mut |cell| self.cells.previous(cell)),
        }
    }
}

impl Host for CellHost<'_> {
    fn read_variable(&mut self, slot: Slot) -> Result<Value> {
        Ok(match (self.region(slot, &[]), self.out_of_domain_index(slot)) {
            (Some(region), _) => self.get(region),
            (None, Some(position)) => self.out_of_domain[position].1.clone(),
            (None, None) => self.scene.0[slot.index()].clone(),
        })
    }

    fn read_variable_item(
        &mut self,
        slot: Slot,
        index: &Value,
        budget: &mut Budget,
    ) -> Result<Value> {
        match self.region(slot, std::slice::from_ref(index)) {
            Some(region) => Ok(self.get(region)),
            None => get_item(&self.read_variable(slot)?, index, budget),
        }
    }

    fn edit_variable(
        &mut self,
        slot: Slot,
        path: &[Value],
        edit: Edit,
        span: Span,
        budget: &mut Budget,
    ) -> Result<Value> {
        if let (Some(region), Edit::Set(value)) = (self.region(slot, path), &edit)
            && region.set(value, &mut |cell, index| self.cells.write(cell, index))
        {
            return Ok(Value::None);
        }
        let mut value = match self.out_of_domain_index(slot) {
            Some(position) => self.out_of_domain.remove(position).1,
            None => self.read_variable(slot)?,
        };
        let taken = edit::apply(&mut value, path, edit, budget)?;
        self.out_of_domain.push((slot.index(), value, span));
        Ok(taken)
    }

    fn time(&mut self) -> Result<f64> {
        Ok(self.scene.1)
    }

    fn read_previous(&mut self, previous: bool) {
        self.previous = if previous { self.previous + 1 } else { self.previous - 1 };
    }
}
