"""A FastAPI service with every kind of parameter and body, which answers with the values it validated."""

import contextlib
import enum
import socket
import threading
from typing import Annotated, Literal

import uvicorn
from fastapi import APIRouter, Body, Cookie, Depends, FastAPI, Form, Header, HTTPException, Query, UploadFile
from fastapi.security import HTTPBearer
from pydantic import BaseModel

TOKEN = "kennel-token-1"


class Size(str, enum.Enum):
    small = "small"
    large = "large"


class Owner(BaseModel):
    email: str


class Dog(BaseModel):
    name: str
    chip: str | None
    size: Size = Size.small
    owner: Owner | None = None
    puppies: list["Dog"] = []


class Renumbering(BaseModel):
    dog_id: int


class Card(BaseModel):
    kind: Literal["card"]
    number: str


class Cash(BaseModel):
    kind: Literal["cash"]
    cents: int


def authorised(credentials: Annotated[object, Depends(HTTPBearer())]):
    if credentials.credentials != TOKEN:
        raise HTTPException(401)


dogs = APIRouter(prefix="/dogs", tags=["dogs"])
desk = APIRouter()


@dogs.get("/")
def list_dogs(ids: Annotated[list[int], Query()], vaccinated: bool, size: Size | None = None):
    return {"ids": ids, "vaccinated": vaccinated, "size": size}


@dogs.post("/", status_code=201)
def register_dog(dog: Dog):
    return dog.model_dump(exclude_unset=True)


@dogs.get("/{name}")
def find_by_name(name: str):
    return {"name": name}


@dogs.patch("/{dog_id}")
def renumber_dog(dog_id: int, change: Renumbering):
    return {"dog_id": dog_id, "body_dog_id": change.dog_id}


@dogs.put("/{dog_id}/tricks")
def replace_tricks(dog_id: int, tricks: list[str]):
    return {"dog_id": dog_id, "body": tricks}


@dogs.put("/{dog_id}/weight")
def record_weight(dog_id: int, kilos: Annotated[float, Body()]):
    return {"dog_id": dog_id, "body": kilos}


@dogs.post("/{dog_id}/photos")
def upload_photos(dog_id: int, photos: list[UploadFile], caption: Annotated[str, Form()]):
    files = [{"filename": each.filename, "content": each.file.read().decode()} for each in photos]
    return {"dog_id": dog_id, "photos": files, "caption": caption}


@dogs.delete("/{dog_id}")
def check_out(dog_id: int, collector: Owner | None = None):
    return {"dog_id": dog_id, **(collector.model_dump() if collector else {})}


@desk.post("/bookings")
def book_stay(nights: Annotated[int, Form()], extras: Annotated[list[str], Form()]):
    return {"nights": nights, "extras": extras}


@desk.post("/payments")
def pay_bill(payment: Card | Cash):
    return payment


@desk.get("/preferences")
def show_preferences(x_branch: Annotated[int, Header()], theme: Annotated[str, Cookie()]):
    return {"x-branch": x_branch, "theme": theme}


app = FastAPI(title="Kennel", dependencies=[Depends(authorised)])
app.include_router(dogs)
app.include_router(desk)


@contextlib.contextmanager
def running():
    """Gives the service's URL."""
    with socket.create_server(("127.0.0.1", 0)) as listener:
        server = uvicorn.Server(uvicorn.Config(app, log_config=None, lifespan="off", ws="none"))
        thread = threading.Thread(target=server.run, args=([listener],), daemon=True)
        thread.start()
        try:
            yield f"http://127.0.0.1:{listener.getsockname()[1]}"
        finally:
            server.should_exit = True
            thread.join()
